// Bit intrinsics, fma, half and bfloat16, against references worked out on the host.
#include <cmath>
#include <par/bfloat16.hpp>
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

/// Half of the terms are tiny, and so decide only ties.
template <class Real>
struct fma_differs {
  PAR_FN bool operator()(int i) const {
    par::rng random(9, i);
    const auto draw = [&](int mask) {
      return Real::from_bits(static_cast<std::uint16_t>(random.below(0x10000) & mask));
    };
    const Real a = draw(0xFFFF), b = draw(i % 3 == 0 ? 0xFFC0 : 0xFFFF), c = draw(i % 2 == 0 ? 0x8003 : 0xFFFF);
    const double product = double{a} * double{b}, sum = product + double{c}, of_c = sum - product;
    const Real wanted = par::detail::made_odd(sum, (product - (sum - of_c)) + (double{c} - of_c)),
               found = par::fma(a, b, c);
    return par::detail::is_nan(wanted) ? !par::detail::is_nan(found) : found.bits() != wanted.bits();
  }
};

TEMPLATE_TEST_CASE("fma of 16-bit floats gives what doubles do", "", par::half, par::bfloat16) {
  CHECK(par::count_if(par::current_device().is_gpu() ? 1 << 28 : 200'000, fma_differs<TestType>{}) == 0);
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

TEST_CASE("every bfloat16 is the top of a float, and values between two round to the nearest or the even one") {
  constexpr int infinity = 0x7F80;
  CHECK(par::count_if(infinity, [] __device__(int bits) {
          const par::bfloat16 value = par::bfloat16::from_bits(bits);
          const double next = bits + 1 == infinity ? 0x1p128 : float{par::bfloat16::from_bits(bits + 1)};
          const double tie = (value + next) / 2;
          const auto rounds = [](auto number, int to) { return par::bfloat16(number).bits() == to; };
          const auto whole = static_cast<std::int64_t>(tie >= 256 && tie < 0x1p63 ? tie : 0);
          return float{value} == par::detail::same_bits<float>(bits << 16) && rounds(-float{value}, bits + 0x8000) &&
                 rounds(tie * (1 - 0x1p-40), bits) && rounds(-tie * (1 + 0x1p-40), bits + 0x8001) &&
                 rounds(static_cast<float>(tie), bits + bits % 2) &&
                 (whole == 0 || (rounds(whole - 1, bits) && rounds(-whole - 1, bits + 0x8001)));
        }) == infinity);
  CHECK((std::isnan(float{par::bfloat16(NAN)}) && par::bfloat16(1e300) == INFINITY && par::bfloat16(1e-300) == 0));
  CHECK(par::bfloat16(-INFINITY * 1.0) == -INFINITY);
}

TEST_CASE("a bfloat16 is a number as a half is") {
  using limits = std::numeric_limits<par::bfloat16>;
  CHECK(std::vector<float>{limits::max(), limits::min(), limits::epsilon(), limits::round_error()} ==
        std::vector<float>{0x1.FEp127F, 0x1p-126F, 0x1p-7F, 0.5F});
  const auto counts = []<class Limits>(Limits /*of*/) {
    return std::vector{Limits::digits10,     Limits::max_digits10,   Limits::min_exponent,
                       Limits::max_exponent, Limits::min_exponent10, Limits::max_exponent10};
  };
  CHECK(counts(limits{}) == std::vector{2, 4, -125, 128, -37, 38});
  CHECK(counts(std::numeric_limits<par::half>{}) == std::vector{3, 5, -13, 16, -4, 4});
  const par::array<par::bfloat16> values{256, 3, 0x1p-100, 0};
  par::for_each(1, [=] __device__(int) {
    // The product is 259, a tie, which only the tiny term decides.
    values[2] = par::fma(par::bfloat16(37), par::bfloat16(7), -values[2]);
    values[0] = values[0] + values[1] - values[0];
  });
  par::for_each(100, [=] __device__(int) { par::atomic_add(values[3], 0.5F); });
  CHECK(std::vector<float>(values.begin(), values.end()) == std::vector<float>{4, 3, 258, 50});
  CHECK(par::maximum<par::bfloat16>(values) == 258);
}

}  // namespace numbers
