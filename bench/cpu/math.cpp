// The functions of math.hpp on one thread, against the standard library's, and SLEEF's for 8 floats.
#ifdef HAS_SLEEF
#include <immintrin.h>
#endif

#include <algorithm>
#include <par/math.hpp>

#include "harness/contest.hpp"

#ifdef HAS_SLEEF
// The forms that give the same bits on every machine. SLEEF's header shows them only to a file that is built for AVX.
extern "C" {
__m256 Sleef_cinz_expf8_u10avx(__m256), Sleef_cinz_logf8_u35avx(__m256), Sleef_cinz_sinf8_u35avx(__m256),
    Sleef_cinz_tanhf8_u35avx(__m256), Sleef_cinz_erff8_u10avx(__m256);
}
#define SLEEF(name) Sleef_cinz_##name##avx
#else
#define SLEEF(name) nullptr
#endif

namespace {

constexpr int count = 4096;

#ifdef HAS_SLEEF
__attribute__((target("avx"))) void by_eights(__m256 (*function)(__m256), const float* from, float* to) {
  for (int i = 0; i < count; i += 8) _mm256_storeu_ps(to + i, function(_mm256_loadu_ps(from + i)));
}
#endif

void time_function(const std::string& work, const auto& own, const auto& standard, [[maybe_unused]] auto sleef) {
  if (!bench::is_wanted(work)) return;
  const par::array<float> x(count), y(count);
  std::ranges::generate(x, [random = par::rng(1)]() mutable { return 4 * random.uniform() + 0.01F; });
  const auto is_right = [&](const bench::action& run) {
    y.fill(0), run();
    return par::all_of(count, [=](int i) { return std::abs(y[i] - standard(x[i])) <= 1e-6F * (1 + std::abs(y[i])); });
  };
  // One index, so that it runs on one thread.
  const auto all = [=](int) {
    for (int i = 0; i < count; ++i) y[i] = own(x[i]);
  };
  bench::contest contest(work, count, 0);
  contest.enter("par", [&] { par::for_each(1, all); }, is_right);
  contest.enter("std", [&] { std::ranges::transform(x, y.begin(), standard); }, is_right);
#ifdef HAS_SLEEF
  if (__builtin_cpu_supports("avx")) contest.enter("SLEEF", [&] { by_eights(sleef, x.data(), y.data()); }, is_right);
#endif
  contest.run();
}

}  // namespace

void bench::suite() {
  const auto on_cpu = par::use(par::cpu());
  time_function(
      "CPU exp f32", [](float x) { return par::exp(x); }, [](float x) { return std::exp(x); }, SLEEF(expf8_u10));
  time_function(
      "CPU log f32", [](float x) { return par::log(x); }, [](float x) { return std::log(x); }, SLEEF(logf8_u35));
  time_function(
      "CPU sin f32", [](float x) { return par::sin(x); }, [](float x) { return std::sin(x); }, SLEEF(sinf8_u35));
  time_function(
      "CPU tanh f32", [](float x) { return par::tanh(x); }, [](float x) { return std::tanh(x); }, SLEEF(tanhf8_u35));
  time_function(
      "CPU erf f32", [](float x) { return par::erf(x); }, [](float x) { return std::erf(x); }, SLEEF(erff8_u10));
}
