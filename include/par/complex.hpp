// Complex numbers that work in a body. Of std::complex, a GPU has only the arithmetic.
// Infinities, NaNs and signed zeros follow it, which is to say Annex G of the C standard.
#pragma once

#include <par/config.hpp>
#include <par/detail/math/complex_type.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>
#include <type_traits>

namespace par {
namespace detail {

template <class T>
PAR_FN constexpr complex<T> times_i(complex<T> z) {
  return {-z.imag(), z.real()};
}

template <class T>
PAR_FN constexpr complex<T> over_i(complex<T> z) {
  return {z.imag(), -z.real()};
}

/// Whether 1 is nothing beside it.
template <class T>
PAR_FN bool dwarfs_one(complex<T> z) {
  return std::fmax(std::fabs(z.real()), std::fabs(z.imag())) > 1 / std::numeric_limits<T>::epsilon();
}

/// Its exponential overflows, or nearly does.
template <class T>
inline constexpr T high_exponent = sizeof(T) == 4 ? 88 : 709;

}  // namespace detail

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
  const T x = z.real(), y = z.imag();
  if (y == 0) return {std::exp(x), y};
  if (std::isinf(x) && !std::isfinite(y)) return x < 0 ? complex<T>(0, std::copysign(T{0}, y)) : complex<T>(x, y - y);
  if (!(x > detail::high_exponent<T>)) return par::polar(std::exp(x), y);
  // The radius overflows where its parts need not.
  const T root = std::exp(x / 4);
  return par::polar(root, y) * root * root * root;
}

template <class T>
PAR_FN complex<T> log(complex<T> z) {
  const T larger = std::fmax(std::fabs(z.real()), std::fabs(z.imag()));
  const T smaller = std::fmin(std::fabs(z.real()), std::fabs(z.imag()));
  if (!std::isfinite(z.real()) || !std::isfinite(z.imag()) || larger == 0) return {std::log(par::abs(z)), par::arg(z)};
  if (larger < T(0.5) || larger > 2) {
    return {std::log(larger) + std::log1p(smaller / larger * (smaller / larger)) / 2, par::arg(z)};
  }
  // Near the unit circle the squares cancel against 1, so what their rounding drops is added back.
  const T big = std::fma(larger, larger, T{0}), little = std::fma(smaller, smaller, T{0});
  const T dropped = std::fma(larger, larger, -big) + std::fma(smaller, smaller, -little);
  return {std::log1p(big - 1 + little + dropped) / 2, par::arg(z)};
}

/// The root whose real part is not negative.
template <class T>
PAR_FN complex<T> sqrt(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (std::isinf(y)) return {std::fabs(y), y};
  // Sizes at either end of the range are moved inwards by an even power of two.
  const T size = std::fmax(std::fabs(x), std::fabs(y));
  const T root_of_scale = size > T(0x1p100) ? T(0.5) : size < T(0x1p-100) ? T(0x1p30) : 1;
  const complex<T> scaled = z * (root_of_scale * root_of_scale);
  const T larger = std::sqrt((par::abs(scaled) + std::fabs(scaled.real())) / 2) / root_of_scale;
  const T smaller = larger == 0 ? 0 : std::fabs(y) / (2 * larger);
  const bool is_right = x >= 0;
  return {is_right ? larger : smaller, std::copysign(is_right ? smaller : larger, y)};
}

template <class T>
PAR_FN complex<T> log10(complex<T> z) {
  return par::log(z) * std::numbers::log10e_v<T>;
}

/// Anything to the power of 0 is 1.
template <class T>
PAR_FN complex<T> pow(complex<T> base, std::type_identity_t<complex<T>> power) {
  if (power == complex<T>(0)) return 1;
  if (base == complex<T>(0) && power.real() > 0) return 0;
  return par::exp(power * par::log(base));
}

template <class T>
PAR_FN complex<T> pow(std::type_identity_t<T> base, complex<T> power) {
  return par::pow(complex<T>(base), power);
}

template <class T>
PAR_FN complex<T> sinh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {std::sinh(x), y};
  if ((x == 0 || std::isinf(x)) && !std::isfinite(y)) return {x, y - y};
  if (!(std::fabs(x) > detail::high_exponent<T>)) return {std::sinh(x) * std::cos(y), std::cosh(x) * std::sin(y)};
  const T root = std::exp(std::fabs(x) / 4);
  return complex<T>(std::copysign(root / 2, x) * std::cos(y), root / 2 * std::sin(y)) * root * root * root;
}

template <class T>
PAR_FN complex<T> cosh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {std::cosh(x), std::copysign(T{1}, x) * y};
  if (x == 0 && !std::isfinite(y)) return {y - y, x};
  if (std::isinf(x) && !std::isfinite(y)) return {std::fabs(x), y - y};
  if (!(std::fabs(x) > detail::high_exponent<T>)) return {std::cosh(x) * std::cos(y), std::sinh(x) * std::sin(y)};
  return par::sinh(z) * std::copysign(T{1}, x);
}

template <class T>
PAR_FN complex<T> tanh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {std::tanh(x), y};
  if (std::isinf(x) && !std::isfinite(y)) return {std::copysign(T{1}, x), std::copysign(T{0}, y)};
  if (x == 0) return {x, std::tan(y)};
  const T cosine = std::cos(y), product = std::sin(y) * cosine;
  if (std::fabs(x) > 22 && std::isfinite(y)) {
    const T decay = std::exp(-std::fabs(x));
    return {std::copysign(T{1}, x), 4 * product * decay * decay};
  }
  const T rise = std::sinh(x);
  return complex<T>(rise * std::cosh(x), product) / (rise * rise + cosine * cosine);
}

// The inverses take two roots, as Kahan does in "Branch cuts for complex elementary functions", so that nothing
// cancels.

template <class T>
PAR_FN complex<T> asinh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (std::isnan(x) && y == 0) return z;
  if (detail::dwarfs_one(z)) {
    return {std::copysign(par::log(z).real() + std::numbers::ln2_v<T>, x), std::atan2(y, std::fabs(x))};
  }
  const complex<T> a = par::sqrt(complex<T>(1 + y, -x)), b = par::sqrt(complex<T>(1 - y, x));
  return {std::asinh(a.real() * b.imag() - b.real() * a.imag()),
          std::atan2(y, a.real() * b.real() - a.imag() * b.imag())};
}

template <class T>
PAR_FN complex<T> acos(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (x == 0 && std::isnan(y)) return {std::numbers::pi_v<T> / 2, y};
  if (detail::dwarfs_one(z)) {
    return {std::atan2(std::fabs(y), x), -std::copysign(par::log(z).real() + std::numbers::ln2_v<T>, y)};
  }
  const complex<T> a = par::sqrt(T{1} - z), b = par::sqrt(T{1} + z);
  return {2 * std::atan2(a.real(), b.real()), std::asinh(b.real() * a.imag() - b.imag() * a.real())};
}

template <class T>
PAR_FN complex<T> acosh(complex<T> z) {
  const complex<T> angle = par::acos(z);
  return {std::fabs(angle.imag()), std::copysign(angle.real(), z.imag())};
}

template <class T>
PAR_FN complex<T> atanh(complex<T> z) {
  const T x = std::fabs(z.real()), y = z.imag(), gap = 1 - x;
  if (x == 0) return {z.real(), std::atan(y)};
  if (detail::dwarfs_one(z)) {
    const T size = std::hypot(x / 2, y / 2);
    return {std::copysign(std::isinf(size) ? 0 : x / 4 / size / size, z.real()),
            std::isnan(y) || std::isnan(size) ? size + y : std::copysign(std::numbers::pi_v<T> / 2, y)};
  }
  // Beside the pole, the square of y could underflow.
  const T real = gap == 0 && std::fabs(y) < std::numeric_limits<T>::epsilon()
                     ? (std::numbers::ln2_v<T> - std::log(std::fabs(y))) / 2
                     : std::log1p(4 * x / (gap * gap + y * y)) / 4;
  return {std::copysign(real, z.real()), std::atan2(2 * y, gap * (1 + x) - y * y) / 2};
}

template <class T>
PAR_FN complex<T> sin(complex<T> z) {
  return detail::over_i(par::sinh(detail::times_i(z)));
}

template <class T>
PAR_FN complex<T> cos(complex<T> z) {
  return par::cosh(detail::times_i(z));
}

template <class T>
PAR_FN complex<T> tan(complex<T> z) {
  return detail::over_i(par::tanh(detail::times_i(z)));
}

template <class T>
PAR_FN complex<T> asin(complex<T> z) {
  return detail::over_i(par::asinh(detail::times_i(z)));
}

template <class T>
PAR_FN complex<T> atan(complex<T> z) {
  return detail::over_i(par::atanh(detail::times_i(z)));
}

}  // namespace par
