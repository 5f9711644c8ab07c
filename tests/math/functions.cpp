// The functions of math.hpp, against the standard library's in more digits.
#include <algorithm>
#include <bit>
#include <cfenv>
#include <limits>
#include <par/math.hpp>
#include <random>

#include "support/widths.hpp"

#ifdef __MINGW32__
#include <quadmath.h>
#endif

namespace functions {

enum function : std::uint8_t { exp, log, sin, cos, tanh, erf, pow, count };

long double standard(int which, long double x, long double y) {
#ifdef __MINGW32__
  // Its own versions of these three lose digits. par leaves it the angles from 2^20, and is no better there.
  const bool is_near = std::abs(x) < 0x1p20;
  if (which == sin && is_near) return static_cast<long double>(sinq(x));
  if (which == cos && is_near) return static_cast<long double>(cosq(x));
  if (which == pow) return static_cast<long double>(powq(x, y));
#endif
  switch (which) {
    case exp:
      return std::exp(x);
    case log:
      return std::log(x);
    case sin:
      return std::sin(x);
    case cos:
      return std::cos(x);
    case tanh:
      return std::tanh(x);
    case erf:
      return std::erf(x);
    default:
      return std::pow(x, y);
  }
}

template <class T>
struct every_function {
  par::array<const T> x, y;
  par::array<T, 2> out;
  PAR_FN void operator()(int i) const {
    const T at = x[i];
    const T values[] = {par::exp(at),  par::log(at), par::sin(at),      par::cos(at),
                        par::tanh(at), par::erf(at), par::pow(at, y[i])};
    for (int which = 0; which < count; ++which) out(i, which) = values[which];
  }
};

/// In units of the last place. Infinities, zeros and NaNs have to be the same.
template <class T>
double error_of(T got, long double wanted) {
  using limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(wanted);
  if (std::isnan(wanted) || std::isnan(got)) return std::isnan(wanted) == std::isnan(got) ? 0 : INFINITY;
  if (std::signbit(got) != std::signbit(rounded)) return INFINITY;
  if (std::isinf(rounded) || std::isinf(got) || wanted == 0) return got == rounded ? 0 : INFINITY;
  const int place = std::max(std::ilogb(wanted), limits::min_exponent - 1) - limits::digits + 1;
  return static_cast<double>(std::ldexp(std::abs(got - wanted), -place));
}

template <class T>
void compare(const std::vector<T>& x, const std::vector<T>& y) {
  const every_function<T> all{par::array(x), par::array(y), par::array<T, 2>(x.size(), count)};
  std::vector<T> first;
  for_each_width([&] {
    par::for_each(x.size(), all);
    const std::vector<T> got = all.out.to_vector();
    if (first.empty()) first = got;
    CHECK(std::ranges::equal(got, first, [](T a, T b) { return a == b || (a != a && b != b); }));
  });
  for (int which = 0; which < count; ++which) {
    double worst = 0;
    T worst_x = 0, worst_y = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double error = error_of(first[i * count + which], standard(which, x[i], y[i]));
      if (error > worst) worst = error, worst_x = x[i], worst_y = y[i];
    }
    CAPTURE(which, worst_x, worst_y);
    CHECK(worst <= 4);
  }
}

TEMPLATE_TEST_CASE("each function is within 4 units, whatever the vectors' width", "", float, double) {
  using limits = std::numeric_limits<TestType>;
  std::mt19937_64 random(5);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<TestType> x, y;
  const auto add = [&](double base) {
    x.push_back(static_cast<TestType>(base));
    // The powers span the whole range of results, and every other one is whole.
    const double power = between(-1.1, 1.1) * limits::max_exponent / std::log2(std::abs(double{x.back()}));
    y.push_back(static_cast<TestType>(x.size() % 2 == 0 ? power : std::round(power)));
  };
  for (int round = on_simulator() ? 300 : 20'000; round > 0; --round) {
    add(std::exp2(between(limits::min_exponent - limits::digits, limits::max_exponent)) * (round % 3 == 0 ? -1 : 1));
    add(between(-1, 1) * (limits::max_exponent + limits::digits) * 0.7);
    add(between(-6.5, 6.5));
    add(between(0.5, 1.5));
    add(1 + std::exp2(between(-limits::digits, 0)) * (round % 2 == 0 ? -1 : 1));
    add(std::round(std::exp2(between(0, 22))) * 1.5707963267948966);
  }
  compare(x, y);
}

TEMPLATE_TEST_CASE("infinities, zeros and NaNs are the standard's", "", float, double) {
  using limits = std::numeric_limits<TestType>;
  std::vector<TestType> odd{0,
                            0.5,
                            1,
                            2,
                            3,
                            limits::denorm_min(),
                            limits::min(),
                            limits::max(),
                            limits::infinity(),
                            1e3F,
                            2 / limits::epsilon() - 1,
                            limits::quiet_NaN()},
      x, y;
  for (const TestType value : std::vector(odd)) odd.push_back(-value);
  for (const TestType base : odd) {
    for (const TestType power : odd) x.push_back(base), y.push_back(power);
  }
  compare(x, y);
}

TEST_CASE("integers count as doubles") {
  STATIC_REQUIRE(std::is_same_v<decltype(par::pow(2.0F, 3)), double>);
  CHECK(par::pow(2, 10) == 1024);
  CHECK(par::exp(0) == 1);
}

TEST_CASE("every index of a loop rounds as its caller does, and the functions stay near", "[cpu]") {
  constexpr int n = 1 << 16;
  const par::array<double> x(n), third(n), sines(n), powers(n);
  par::for_each(n, [=] __device__(int i) { x[i] = i * 1e-3; });
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(rounding);
    par::for_each(n, [=] __device__(int i) {
      third[i] = 1 / (3 + x[0] * x[i]);
      sines[i] = par::sin(x[i]);
      powers[i] = par::exp(-x[i]);
    });
    std::fesetround(FE_TONEAREST);
    double worst = 0;
    for (int i = 0; i < n; ++i) {
      worst = std::max({worst, std::abs(sines[i] - std::sin(x[i])), std::abs(powers[i] / std::exp(-x[i]) - 1)});
    }
    CHECK(worst < 2e-15);
    CHECK(std::ranges::count(third.to_vector(), rounding == FE_UPWARD ? std::nextafter(1.0 / 3, 1.0) : 1.0 / 3) == n);
  }
}

}  // namespace functions
