// Pieces and par::automatic() over a GPU's driver, with a clock that the test sets.
#include <chrono>
#include <numeric>
#include <thread>

#include "device/automatic.hpp"
#include "fake_gpu.hpp"

namespace choices {

using fake::state;

TEST_CASE("pieces make the round trip through the driver's copies, in bounded memory") {
  const auto guard = par::use(fake::new_gpu());
  const memory_limit limit(1 << 20);
  std::vector<int> values(1'000'003);
  std::iota(values.begin(), values.end(), 0);
  const std::vector<int> before = values;
  const auto moved = transfers_of([&] {
    const auto streamed = par::streamed(par::borrow(values));
    fake::for_each(streamed.size(), [streamed](int i) { streamed[i] += 0; });
  });
  CHECK(values == before);
  CHECK(moved.bytes_to_device == 4'000'012);
  CHECK(moved.bytes_to_host == 4'000'012);
  CHECK(state.launches > 12);
}

/// Runs a loop that takes the CPU at least a millisecond, on a GPU that takes `milliseconds`. Returns the bytes
/// uploaded.
template <int Site>
std::int64_t run_long_program(float milliseconds) {
  static auto* const chooser = new par::detail::automatic_backend(&par::detail::backend_of(fake::new_gpu()));
  for (int kernel = 0; kernel < par::detail::loop_kernel_count; ++kernel)
    state.kernel_milliseconds[kernel] = milliseconds;
  const auto guard = par::use(par::device(*chooser));
  // Asking starts it, so that these short programs need not pay for that.
  REQUIRE(par::current_device().memory_free() > 0);
  const par::array<int> values(std::vector(1 << 23, 1));
  const auto slow = [values](int i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    values[i] += Site;
  };
  return transfers_of([&] {
           for (int loop = 0; loop < 50; ++loop) fake::for_each(1, slow);
         })
      .bytes_to_device;
}

TEST_CASE("a run of loops that a GPU does faster moves there once, and stays") {
  CHECK(run_long_program<1>(0.01F) == 4 << 23);
  CHECK(state.launches > 40);
}

TEST_CASE("a loop that turns out to be slower on the GPU comes back") {
  run_long_program<2>(1e6F);
  CHECK(state.launches == 1);
}

}  // namespace choices
