// Complex numbers that work in a body. std::complex does not compile to working GPU code.
#pragma once

#include <par/config.hpp>
#include <par/element.hpp>

#include <cmath>
#include <complex>
#include <concepts>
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
  PAR_FN friend constexpr complex operator*(complex a, T b) { return {a.real_ * b, a.imag_ * b}; }
  PAR_FN friend constexpr complex operator*(T a, complex b) { return b * a; }
  PAR_FN friend constexpr complex operator/(complex a, T b) { return {a.real_ / b, a.imag_ / b}; }

  PAR_FN friend constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }

  /// The divisor is scaled first, so that its square cannot overflow.
  PAR_FN friend complex operator/(complex a, complex b) {
    const T scale = std::fmax(std::fabs(b.real_), std::fabs(b.imag_));
    const complex unit = b / scale;
    return a / scale * complex(unit.real_, -unit.imag_) / (unit.real_ * unit.real_ + unit.imag_ * unit.imag_);
  }

  PAR_FN constexpr complex& operator+=(complex other) { return *this = *this + other; }
  PAR_FN constexpr complex& operator-=(complex other) { return *this = *this - other; }
  PAR_FN constexpr complex& operator*=(complex other) { return *this = *this * other; }
  PAR_FN complex& operator/=(complex other) { return *this = *this / other; }

 private:
  T real_, imag_;
};

template <class T>
inline constexpr bool pointer_free<complex<T>> = true;

template <class T>
PAR_FN constexpr complex<T> conj(complex<T> z) {
  return {z.real(), -z.imag()};
}

/// The square of abs().
template <class T>
PAR_FN constexpr T norm(complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

template <class T>
PAR_FN T abs(complex<T> z) {
  return std::hypot(z.real(), z.imag());
}

template <class T>
PAR_FN T arg(complex<T> z) {
  return std::atan2(z.imag(), z.real());
}

template <std::floating_point T>
PAR_FN complex<T> polar(T radius, std::type_identity_t<T> angle) {
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

template <class T>
PAR_FN complex<T> exp(complex<T> z) {
  return par::polar(std::exp(z.real()), z.imag());
}

template <class T>
PAR_FN complex<T> log(complex<T> z) {
  return {std::log(par::abs(z)), par::arg(z)};
}

/// The root whose real part is not negative.
template <class T>
PAR_FN complex<T> sqrt(complex<T> z) {
  const T larger = std::sqrt(par::abs(z) / 2 + std::fabs(z.real()) / 2);
  const T smaller = larger == 0 ? 0 : std::fabs(z.imag()) / (2 * larger);
  const bool is_right = z.real() >= 0;
  return {is_right ? larger : smaller, std::copysign(is_right ? smaller : larger, z.imag())};
}

}  // namespace par
