// The type of <par/complex.hpp>, with its arithmetic.
#pragma once

#include <par/config.hpp>
#include <par/element.hpp>

#include <cmath>
#include <complex>
#include <concepts>
#include <limits>
#include <type_traits>

namespace par {

/// Laid out as std::complex, and aligned so that a GPU loads it at once.
template <class T>
  requires std::same_as<T, float> || std::same_as<T, double>
class alignas(2 * sizeof(T)) complex {
 public:
  using value_type = T;

  complex() = default;
  PAR_FN constexpr complex(T real, T imag = 0) : real_(real), imag_(imag) {}
  template <class U>
  PAR_FN constexpr explicit(sizeof(U) > sizeof(T)) complex(const complex<U>& other)
      : complex(static_cast<T>(other.real()), static_cast<T>(other.imag())) {}

  constexpr complex(const std::complex<T>& other) : complex(other.real(), other.imag()) {}
  constexpr operator std::complex<T>() const { return {real_, imag_}; }

  PAR_FN constexpr T real() const { return real_; }
  PAR_FN constexpr T imag() const { return imag_; }

  PAR_FN friend constexpr bool operator==(complex a, complex b) { return a.real_ == b.real_ && a.imag_ == b.imag_; }
  PAR_FN friend constexpr complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  PAR_FN friend constexpr complex operator+(complex a, complex b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
  PAR_FN friend constexpr complex operator-(complex a, complex b) { return {a.real_ - b.real_, a.imag_ - b.imag_}; }

  // A real number has no imaginary part, which is not the same as +0: adding that would move -0 across a branch cut.
  PAR_FN friend constexpr complex operator+(complex a, T b) { return {a.real_ + b, a.imag_}; }
  PAR_FN friend constexpr complex operator+(T a, complex b) { return b + a; }
  PAR_FN friend constexpr complex operator-(complex a, T b) { return {a.real_ - b, a.imag_}; }
  PAR_FN friend constexpr complex operator-(T a, complex b) { return {a - b.real_, -b.imag_}; }
  PAR_FN friend constexpr complex operator*(complex a, T b) { return {a.real_ * b, a.imag_ * b}; }
  PAR_FN friend constexpr complex operator*(T a, complex b) { return b * a; }
  PAR_FN friend constexpr complex operator/(complex a, T b) { return {a.real_ / b, a.imag_ / b}; }

  PAR_FN friend constexpr complex operator*(complex a, complex b) {
    const complex product = plain_product(a, b);
    if (product.is_nan()) [[unlikely]] {
      return product_with_infinity(a, b);
    }
    return product;
  }
  PAR_FN friend complex operator/(complex a, complex b) { return quotient(a, b); }

  PAR_FN constexpr complex& operator+=(complex other) { return *this = *this + other; }
  PAR_FN constexpr complex& operator-=(complex other) { return *this = *this - other; }
  PAR_FN constexpr complex& operator*=(complex other) { return *this = *this * other; }
  PAR_FN complex& operator/=(complex other) { return *this = *this / other; }
  PAR_FN constexpr complex& operator+=(T other) { return *this = *this + other; }
  PAR_FN constexpr complex& operator-=(T other) { return *this = *this - other; }
  PAR_FN constexpr complex& operator*=(T other) { return *this = *this * other; }
  PAR_FN constexpr complex& operator/=(T other) { return *this = *this / other; }

 private:
  static constexpr T infinity = std::numeric_limits<T>::infinity();

  PAR_FN constexpr bool is_nan() const { return real_ != real_ && imag_ != imag_; }
  /// One infinite part is enough, whatever the other.
  PAR_FN bool is_infinite() const { return std::isinf(real_) || std::isinf(imag_); }
  PAR_FN bool is_finite() const { return std::isfinite(real_) && std::isfinite(imag_); }

  /// Where it points, with 1 for infinity and 0 for what is nothing beside that.
  PAR_FN complex direction() const {
    const auto part = [whole_is_infinite = is_infinite()](T x) {
      return whole_is_infinite || std::isnan(x) ? std::copysign(T(std::isinf(x) ? 1 : 0), x) : x;
    };
    return {part(real_), part(imag_)};
  }

  PAR_FN static constexpr complex plain_product(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }

  PAR_FN static complex product_with_infinity(complex a, complex b) {
    const bool overflows = std::isinf(a.real_ * b.real_) || std::isinf(a.imag_ * b.imag_) ||
                           std::isinf(a.real_ * b.imag_) || std::isinf(a.imag_ * b.real_);
    if (!a.is_infinite() && !b.is_infinite() && !overflows) return plain_product(a, b);
    return plain_product(a.direction(), b.direction()) * infinity;
  }

  PAR_FN static complex plain_quotient(complex a, complex b) {
    return plain_product(a, {b.real_, -b.imag_}) / (b.real_ * b.real_ + b.imag_ * b.imag_);
  }

  PAR_FN static complex quotient(complex a, complex b) {
    const T top = std::fmax(std::fabs(a.real_), std::fabs(a.imag_));
    const T bottom = std::fmax(std::fabs(b.real_), std::fabs(b.imag_));
    constexpr T safe = sizeof(T) == 4 ? T(0x1p30) : T(0x1p100);
    if (top < safe && bottom < safe && top > 1 / safe && bottom > 1 / safe) return plain_quotient(a, b);

    if (b == complex(0) && !a.is_nan()) return a * std::copysign(infinity, b.real_);
    if (a.is_infinite() && b.is_finite()) return plain_product(a.direction(), {b.real_, -b.imag_}) * infinity;
    if (b.is_infinite() && a.is_finite()) return plain_quotient(a / T{4}, b.direction()) * T{0};
    if (!a.is_finite() || !b.is_finite()) return plain_quotient(a, b);
    // Powers of two bring both near 1, and change no digits.
    const auto scaled = [](complex z, int by) { return complex(std::ldexp(z.real_, by), std::ldexp(z.imag_, by)); };
    const int up = top == 0 ? 0 : std::ilogb(top), down = std::ilogb(bottom);
    return scaled(plain_quotient(scaled(a, -up), scaled(b, -down)), up - down);
  }

  T real_, imag_;
};

template <class T>
inline constexpr bool pointer_free<complex<T>> = true;

}  // namespace par
