// Bit intrinsics, fma, half and complex, against references worked out on the host.
#include <cmath>
#include <complex>
#include <par/complex.hpp>
#include <par/half.hpp>

#include "support/support.hpp"

namespace numbers {

template <class T>
PAR_FN bool bits_are_right(T value) {
  constexpr int width = 8 * sizeof(T);
  const auto bit = [](T of, int at) { return (static_cast<std::uint64_t>(of) >> at & 1) != 0; };
  int set = 0, lowest = width, highest = -1;
  bool reversed = true;
  for (int at = 0; at < width; ++at) {
    reversed &= bit(par::bit_reverse(value), width - 1 - at) == bit(value, at);
    if (!bit(value, at)) continue;
    if (set++ == 0) lowest = at;
    highest = at;
  }
  return reversed && par::popcount(value) == set && par::trailing_zeros(value) == lowest &&
         par::leading_zeros(value) == width - 1 - highest;
}

TEST_CASE("bit intrinsics work in each integer's own width") {
  const par::array<int> right(1);
  par::kernel([=] __device__(par::thread t) {
    const int i = t.thread_idx().x;
    const std::uint64_t bits = i == 0 ? 0 : (0x9E37'79B9'7F4A'7C15 * i) >> (i % 64) << (i / 4);
    par::atomic_add(right[0], bits_are_right(bits) && bits_are_right(static_cast<int>(bits)) &&
                                  bits_are_right(static_cast<std::uint16_t>(bits)) &&
                                  bits_are_right(static_cast<signed char>(bits)));
  })[{1, 256}]();
  CHECK(right[0] == 256);
}

TEST_CASE("fma rounds once") {
  const par::array<double> out{0x1p-20, 0x1p-40, 0x1p-7};
  par::kernel([=] __device__(par::thread) {
    const auto small = static_cast<float>(out[0]);
    out[0] = par::fma(1 + small, 1 - small, -1.0F);
    out[1] = par::fma(1 + out[1], 1 - out[1], -1.0);
    out[2] = par::fma(par::half(1 + out[2]), par::half(1 - out[2]), par::half(-1));
  })[{1, 1}]();
  CHECK(out.to_vector() == std::vector{-0x1p-40, -0x1p-80, -0x1p-14});
}

TEST_CASE("every half widens exactly, and values between two round to the nearest or the even one") {
  constexpr int infinity = 0x7C00;
  const par::array<float> widened(infinity + 2);
  const par::array<int> wrong(1);
  par::kernel([=] __device__(par::thread t) {
    for (const auto bits : t.grid_stride(widened.size())) {
      const par::half value = par::half::from_bits(bits);
      widened[bits] = value;
      if (bits >= infinity) continue;
      const double next = bits + 1 == infinity ? 65536 : float{par::half::from_bits(bits + 1)};
      const double tie = (value + next) / 2;
      const auto rounds = [](auto number, par::index_t to) { return par::half(number).bits() == to; };
      par::atomic_add(wrong[0], !rounds(float{value}, bits) || !rounds(-float{value}, bits + 0x8000) ||
                                    !rounds(tie * (1 - 0x1p-40), bits) || !rounds(tie * (1 + 0x1p-40), bits + 1) ||
                                    !rounds(static_cast<float>(tie), bits + bits % 2));
    }
  })[{4, 64}]();
  for (int bits = 0; bits < infinity; ++bits) {
    const int exponent = bits >> 10, fraction = bits & 1023;
    wrong[0] +=
        widened[bits] != (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
  }
  CHECK(wrong[0] == 0);
  CHECK((std::isinf(widened[infinity]) && std::isnan(widened[infinity + 1])));
  CHECK((std::isnan(float{par::half(NAN)}) && par::half(1e30) == INFINITY && par::half(1e-30) == 0));
}

TEST_CASE("halves stay halves in arithmetic") {
  const par::array<par::half> values{2048, 3, 0, 0};
  par::kernel([=] __device__(par::thread) {
    const par::half large = values[0], three = values[1];
    values[0] = large + three - large;
    values[1] = -(three * three / large);
    values[2] = large + 3 - large;
    values[3] += three < large;
  })[{1, 1}]();
  CHECK(std::vector<float>(values.begin(), values.end()) == std::vector<float>{4, -9.0F / 2048, 3, 1});
}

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

TEST_CASE("a half is a number to limits, reductions and atomics") {
  using limits = std::numeric_limits<par::half>;
  CHECK(std::vector<float>{limits::max(), limits::lowest(), limits::min(), limits::epsilon(), limits::denorm_min()} ==
        std::vector<float>{65504, -65504, 0x1p-14F, 0x1p-10F, 0x1p-24F});
  const par::array<par::half> values{4, -0.0, 0.0, 9, NAN}, cells{0, 5, 5};
  CHECK(par::minimum<par::half>(values.slice(0, 4)).bits() == 0x8000);
  CHECK(par::maximum<par::half>(values).bits() == limits::quiet_NaN().bits());
  CHECK(par::maximum<par::half>(values.slice(0, 0)) == -INFINITY);
  CHECK(par::argmax<par::half>(values.slice(0, 4)).index == 3);
  CHECK(par::argmin<par::half>(values).index == 4);
  par::for_each(100, [=] __device__(int i) {
    par::atomic_add(cells[0], 0.5F);
    par::atomic_min(cells[1], i - 3);
    par::atomic_max(cells[2], i);
  });
  CHECK(std::vector<float>(cells.begin(), cells.end()) == std::vector<float>{50, -3, 99});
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

TEMPLATE_TEST_CASE("so do they on branch cuts, at infinity and at the ends of the range", "", float, double) {
  using T = TestType;
  using limits = std::numeric_limits<T>;
  using wide = std::complex<long double>;
  const std::vector<T> parts{0,
                             -T{0},
                             1,
                             -3,
                             T(0.8),
#ifndef __MINGW32__  // whose own logarithm is inexact on the unit circle
                             T(0.6),
#endif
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
                                        exp(a),
                                        std::complex<T>(log(wide(a))),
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

}  // namespace numbers
