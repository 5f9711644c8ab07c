// What a user hears when the driver fails.
#include "fake_gpu.hpp"

namespace errors {

using fake::state;

struct arrays : fake::add {
  arrays() : add{par::array<float>{1}, par::array<float>{2}, par::array<float>{3}} {}
};

TEST_CASE("a build for another architecture names the GPU, what was built and the setting") {
  const auto guard = par::use(fake::new_gpu());
  state.load_result = 209;
  CHECK_THAT(failure_of<par::no_device>([] { fake::for_each(1, arrays()); }),
             mentions("Fake GPU is sm_120") && mentions("750,900") && mentions("CMAKE_CUDA_ARCHITECTURES"));
}

TEST_CASE("a kernel that nvcc lost is not blamed on the architecture") {
  const auto guard = par::use(fake::new_gpu());
  state.load_result = 98;
  try {
    fake::for_each(1, arrays());
    FAIL("it was launched");
  } catch (const par::error& lost) {
    CHECK_THAT(lost.what(), mentions("errors.cpp:") && mentions("[name = value]") && !mentions("ARCHITECTURES"));
    CHECK(dynamic_cast<const par::no_device*>(&lost) == nullptr);
  }
}

TEST_CASE("a launch that the driver refuses names its line, and loses nothing") {
  const auto guard = par::use(fake::new_gpu());
  const arrays body;
  state.launch_result = 701;
  CHECK_THAT(failure_of([&] { fake::for_each(1, body); }), mentions("code 701") && mentions("errors.cpp:"));
  CHECK(body.c[0] == 3);
  state.launch_result = 0;
  CHECK(failure_of([&] { fake::for_each(1, body); }).empty());
}

TEST_CASE("a failed allocation releases the pool's free blocks, and tries again") {
  const par::device gpu = fake::new_gpu();
  const auto guard = par::use(gpu);
  const arrays body;
  state.allocations_to_refuse = 1;
  CHECK(failure_of([&] { fake::for_each(1, body); }).empty());
  CHECK(state.trims == 1);
  CHECK(state.device_waits == 0);
  CHECK(gpu.memory_held() == 3 * sizeof(float));
}

TEST_CASE("a full card moves idle arrays out before it gives up") {
  const auto guard = par::use(fake::new_gpu());
  const arrays idle, busy, last;
  fake::for_each(1, idle);
  state.allocations_to_refuse = 2;
  CHECK(transfers_of([&] { fake::for_each(1, busy); }).bytes_to_host == sizeof(float));
  state.allocations_to_refuse = 1000;
  CHECK_THAT(failure_of<par::out_of_memory>([&] { fake::for_each(1, last); }), mentions("4 bytes wanted"));
  CHECK(std::vector{idle.c[0], busy.c[0], last.c[0]} == std::vector<float>(3, 3));
}

TEST_CASE("a ruined device gives its first error every time, and destructors stay quiet") {
  const par::stream queue(fake::new_gpu());
  const auto guard = par::use(queue);
  const arrays body;
  fake::for_each(1, body);
  state.wait_result = 700;
  const std::string first = failure_of<par::kernel_error>([&] { queue.synchronize(); });
  CHECK_THAT(first, mentions("code 700") && mentions("errors.cpp:") && mentions("must restart"));
  state.launch_result = 719;
  CHECK(failure_of<par::kernel_error>([&] { fake::for_each(1, body); }) == first);
  state = {};
}

TEST_CASE("so does every error that the driver calls lasting") {
  for (const fake::status code : {226, 721, 810, 911}) {
    const auto guard = par::use(fake::new_gpu());
    const arrays body;
    state.launch_result = code;
    CHECK_THAT(failure_of<par::kernel_error>([&] { fake::for_each(1, body); }), mentions("must restart"));
  }
}

TEST_CASE("a launch that a display's watchdog has ended names it") {
  const auto guard = par::use(fake::new_gpu());
  state.launch_result = 702;
  CHECK_THAT(failure_of<par::kernel_error>(fake::region<0>), mentions("watchdog") && mentions("Cut a long region"));
}

TEST_CASE("after the program has reset the device, par leaves its streams alone") {
  const par::stream queue(fake::new_gpu());
  const auto guard = par::use(queue);
  {
    const arrays body;
    fake::for_each(1, body);
    state.context = 2;
    state.calls = 0;
    CHECK_THAT(failure_of<par::no_device>([&] { static_cast<void>(body.c[0]); }), mentions("cudaDeviceReset"));
  }
  CHECK(state.calls == 0);
  state = {};
}

TEST_CASE("a replay whose capture another thread ruins launches its loops directly") {
  const auto guard = par::use(fake::new_gpu());
  const arrays body;
  const par::graph loops = par::record([&] { fake::for_each(1, body); });
  state.capture_result = 901;
  loops.replay(3);
  CHECK(std::pair(state.launches, state.graph_launches) == std::pair(3L, 0L));
}

}  // namespace errors
