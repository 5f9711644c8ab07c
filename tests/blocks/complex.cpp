// par::complex, against std::complex.
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <par/complex.hpp>

#include "support/support.hpp"

namespace complex_numbers {

using wide = std::complex<long double>;

// Beside GPU code, clang's <complex> has formulas that lose signed zeros and infinities, so the C library is asked.
#if PAR_DETAIL_CLANG_GPU && defined(__GLIBCXX__)
#define FROM_C(name) \
  wide name(wide z) { return __builtin_c##name##l(z.__rep()); }
// clang-format off
FROM_C(exp) FROM_C(log) FROM_C(sqrt) FROM_C(sin) FROM_C(cos) FROM_C(tan) FROM_C(asin) FROM_C(acos) FROM_C(atan)
FROM_C(sinh) FROM_C(cosh) FROM_C(tanh) FROM_C(asinh) FROM_C(acosh) FROM_C(atanh)
wide log10(wide z) { return log(z) * std::numbers::log10e_v<long double>; }
// clang-format on
#endif

template <class Complex>
PAR_FN Complex formula(Complex a, Complex b) {
  Complex z = (a * b - conj(a)) / (b + 2.0) + 0.5 * exp(-a) + sqrt(a) * log(b);
  z *= b;
  z /= a;
  return z + norm(a) + abs(b) * arg(a);
}

TEST_CASE("complex numbers agree with std::complex") {
  const std::vector<std::complex<double>> inputs{{1, 2}, {-3, 0.5}, {-0.25, -4}, {2, 0}};
  const par::array<par::complex<double>> values(4), out(5);
  for (int i = 0; i < 4; ++i) values[i] = inputs[i];
  par::kernel([=] __device__(par::thread t) {
    const int i = t.thread_idx().x;
    out[i] = formula(values[i], values[3 - i]);
    if (i == 0) out[4] = par::complex<float>(4e30F, 2e30F) / par::complex<float>(0, 2e30F);
  })[{1, 4}]();
  for (int i = 0; i < 4; ++i) {
    const std::complex<double> a = inputs[i], b = inputs[3 - i];
    const auto wanted =
        ((a * b - conj(a)) / (b + 2.0) + 0.5 * exp(-a) + sqrt(a) * log(b)) * b / a + norm(a) + abs(b) * arg(a);
    CHECK(std::abs(std::complex<double>(out[i]) - wanted) < 1e-12 * std::abs(wanted));
  }
  CHECK((out[4] == par::complex<double>(1, -2)));
}

template <class T>
struct edge_results {
  par::complex<T> of[7];
};

template <class T>
struct on_edges {
  PAR_FN void operator()(int i, int k, par::view<const par::complex<T>> z, par::view<edge_results<T>, 2> out) const {
    out(i, k) = {{z[i] * z[k], z[i] / z[k], sqrt(z[i]), exp(z[i]), log(z[i]), sqrt(z[i] + T{-2}), T{1} - z[i]}};
  }
};

/// An infinity with a NaN beside it is an infinity, and the standard leaves the signs of some such results open.
template <class T>
bool is_like(std::complex<T> found, std::complex<T> wanted, bool in_every_part) {
  const auto is_infinite = [](std::complex<T> z) { return std::isinf(z.real()) || std::isinf(z.imag()); };
  if (!in_every_part && (is_infinite(found) || is_infinite(wanted))) return is_infinite(found) == is_infinite(wanted);
  const T size = std::max(std::fabs(wanted.real()), std::fabs(wanted.imag()));
  const auto agree = [&](T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == std::isnan(b);
    const T room = 16 * std::numeric_limits<T>::epsilon() * (in_every_part ? std::fabs(b) : size);
    const bool has_sign = in_every_part && !std::isnan(wanted.real()) && !std::isnan(wanted.imag()) && size != 0;
    return (!has_sign || std::signbit(a) == std::signbit(b)) &&
           (std::fabs(a) == std::fabs(b) || std::fabs(a - b) <= room + 4 * std::numeric_limits<T>::denorm_min());
  };
  return agree(found.real(), wanted.real()) && agree(found.imag(), wanted.imag());
}

/// libc++'s and MinGW's logarithms are inexact beside the unit circle, so there the squares are added as integers.
template <class T>
std::complex<T> exact_log(std::complex<T> z) {
  const std::complex<T> rough(log(std::complex<long double>(z)));
  constexpr int digits = std::numeric_limits<T>::digits;
  const bool is_beside = std::fabs(rough.real()) < std::numeric_limits<T>::epsilon();
  if (!is_beside || !(std::fmin(z.real(), z.imag()) >= 0.5)) return rough;
  const auto square = [](T part) {
    const auto whole = static_cast<std::uint64_t>(std::ldexp(part, digits));
    return whole * whole;
  };
  // The squares wrap around, but their small difference does not.
  const auto excess = static_cast<std::int64_t>(square(z.real()) + square(z.imag()) - square(1));
  return {std::log1p(std::ldexp(static_cast<T>(excess), -2 * digits)) / 2, rough.imag()};
}

TEMPLATE_TEST_CASE("so do they on branch cuts, at infinity and at the ends of the range", "", float, double) {
  using T = TestType;
  using limits = std::numeric_limits<T>;
  const std::vector<T> parts{0,
                             -T{0},
                             1,
                             -3,
                             T(0.8),
                             T(0.6),
                             limits::max() / 2,
                             std::log(limits::max()) + T(0.25),
                             limits::denorm_min() * 8,
                             limits::infinity(),
                             -limits::infinity(),
                             limits::quiet_NaN()};
  std::vector<par::complex<T>> z;
  for (const T real : parts) {
    for (const T imag : parts) z.emplace_back(real, imag);
  }
  const par::array<edge_results<T>, 2> out(z.size(), z.size());
  par::for_each(out.shape(), on_edges<T>{}, std::as_const(z), out);
  int wrong = 0;
  for (int i = 0; i < std::ssize(z); ++i) {
    for (int k = 0; k < std::ssize(z); ++k) {
      const std::complex<T> a = z[i], b = z[k];
      const auto found = out(i, k).of;
      // A product that overflows halfway does so in the standard's too, unless a compiler fuses its steps.
      const bool overflows =
          std::isfinite(std::abs(wide(a)) * std::abs(wide(b))) && std::isinf(std::abs(a) * std::abs(b));
      // libc++ takes a root through its angle, which leaves a residue on the axes where there should be 0.
      const auto root = [](std::complex<T> of) {
        const std::complex<T> rough(sqrt(wide(of)));
        if (!(of.real() < 0) || !std::isfinite(of.real()) || !std::isfinite(of.imag())) return rough;
        return std::complex<T>(std::fabs(of.imag() / (2 * rough.imag())), rough.imag());
      };
      const std::complex<T> wanted[] = {overflows ? std::complex<T>(found[0]) : a * b,
                                        std::complex<T>(wide(a) / wide(b)),
                                        root(a),
                                        std::complex<T>(exp(wide(a))),
                                        exact_log(a),
                                        root(a + T{-2}),
                                        T{1} - a};
      for (int which = 0; which < (k == 0 ? 7 : 2); ++which) {
        if (is_like<T>(found[which], wanted[which], which > 1)) continue;
        if (++wrong < 12) UNSCOPED_INFO(which << ": " << a << b << std::complex<T>(found[which]) << wanted[which]);
      }
    }
  }
  CHECK(wrong == 0);
}

constexpr std::array angle_names{"sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "sin",
                                 "cos",  "tan",  "asin", "acos",  "atan",  "log10"};

template <class Complex>
constexpr std::array<Complex, angle_names.size()> angle_functions(Complex z) {
  return {sinh(z), cosh(z), tanh(z), asinh(z), acosh(z), atanh(z), sin(z),
          cos(z),  tan(z),  asin(z), acos(z),  atan(z),  log10(z)};
}

template <class T>
using angle_results = std::array<par::complex<T>, angle_names.size()>;

template <class T>
struct on_angles {
  PAR_FN void operator()(int i, par::view<const par::complex<T>> z, par::view<angle_results<T>> out) const {
    out[i] = angle_functions(z[i]);
  }
};

TEMPLATE_TEST_CASE("so do the trigonometric and hyperbolic functions, and their inverses", "", float, double) {
  using T = TestType;
  std::vector<T> parts{T(0.3), T(-0.9), T(1.25), -3};
  // The other libraries lose digits near the axes, and overflow sooner.
#if defined(__GLIBCXX__) && defined(__GLIBC__)
  using limits = std::numeric_limits<T>;
  parts.insert(parts.end(),
               {0, -T{0}, 1, -1, T(1e-5), T(-1e-30), 1 + limits::epsilon(), 25, T(-1e20), limits::max(),
                std::log(limits::max()) + T(0.25), limits::infinity(), -limits::infinity(), limits::quiet_NaN()});
#endif
  std::vector<par::complex<T>> z;
  for (const T real : parts) {
    for (const T imag : parts) z.emplace_back(real, imag);
  }
  std::vector<angle_results<T>> found(z.size());
  par::for_each(z.size(), on_angles<T>{}, std::as_const(z), found);
  int wrong = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    const auto wanted = angle_functions(std::complex<long double>(z[i].real(), z[i].imag()));
    // The standard leaves the sign of a zero open when it comes from an infinite angle.
    const bool has_signs = std::isfinite(z[i].real()) && std::isfinite(z[i].imag());
    for (std::size_t which = 0; which < wanted.size(); ++which) {
      const std::complex<T> mine = found[i][which], theirs(wanted[which]);
      if (is_like<T>(mine, theirs, true) || (!has_signs && mine == theirs)) continue;
      if (++wrong < 40) UNSCOPED_INFO(angle_names[which] << std::complex<T>(z[i]) << ": " << mine << theirs);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a complex power takes a real number on either side") {
  using complex = par::complex<double>;
  const par::array<complex> out{{1, 2}, {0, 1}, {0, 0}, {0, 0}, {0, 0}};
  par::for_each(1, [=] __device__(int) {
    out[4] = pow(4.0, out[1] * out[1] / 2.0);
    out[0] = pow(out[0], 3);
    out[1] = pow(out[1], out[1]);
    out[2] = pow(out[2], 0);
    out[3] = pow(out[3], complex(2, 1));
  });
  const std::array<complex, 5> wanted{{{-11, -2}, std::exp(-std::numbers::pi / 2), 1, 0, 0.5}};
  for (int i = 0; i < 5; ++i) CHECK(abs(out[i] - wanted[i]) < 1e-13);
}

}  // namespace complex_numbers
