// What the GPU back end asks of a driver for managed, mapped and pitched memory, on the stand-in.
#include <utility>

#include "gpu/fake_gpu.hpp"

namespace memory_driver {

using calls = std::vector<std::string>;
calls asked;
fake::status optional_result = 0, allocation_result = 0;

fake::status note(const char* call, fake::status result = 0) {
  asked.emplace_back(call);
  return result;
}

par::device new_gpu(bool concurrent, bool integrated) {
  asked.clear();
  optional_result = allocation_result = 0;
  fake::gpu::hardware_facts facts;
  facts.general = {.name = "Fake GPU",
                   .id = "cuda:9",
                   .vendor = "none",
                   .architecture = "sm_87",
                   .gpu = par::detail::gpu_vendor::cuda,
                   .multiprocessors = 2,
                   .unified_memory = true,
                   .memory_total = 1 << 30,
                   .shares_host_memory = integrated,
                   .concurrent_managed_access = concurrent};
  facts.threads_per_multiprocessor = 2048;
  facts.has_pools = true;
  static int slot = 56;
  auto& gpu = *new fake::gpu::device(*new fake::driver, 0, slot++, facts);
  auto& api = gpu.api;
  api.free.function = [](void* block) {
    delete[] static_cast<std::byte*>(block);
    return note("free");
  };
  api.allocate_managed.function = [](void** block, std::size_t bytes, unsigned) {
    if (allocation_result == 0) *block = new std::byte[bytes];
    return note("allocate", allocation_result);
  };
  api.advise.function = [](const void*, std::size_t, int, int) { return note("advise", optional_result); };
  api.prefetch.function = [](const void*, std::size_t, int to, auto) {
    return note(to < 0 ? "to host" : "to device", optional_result);
  };
  api.register_host.function = [](void*, std::size_t, unsigned) { return note("register", optional_result); };
  api.unregister_host.function = [](void*) { return note("unregister"); };
  api.address_on_device.function = [](void** address, void* start, unsigned) {
    *address = start;
    return fake::gpu::success;
  };
  return par::device(gpu);
}

/// Returns the bytes that moved.
std::int64_t round_trip(par::memory kind) {
  asked.clear();
  const par::transfer_totals moved = transfers_of([&] {
    const par::array<float> a(4, kind);
    a[1] = 5;
    for (int launch = 0; launch < 3; ++launch) fake::for_each(4, fake::add{a, a, a});
    CHECK(std::vector{a[0], a[1]} == std::vector<float>{0, 5});
  });
  return moved.bytes_to_device + moved.bytes_to_host;
}

TEST_CASE("managed memory is prefetched once each way, and a refused hint fails nothing") {
  const auto guard = par::use(new_gpu(true, false));
  for (const fake::status result : {0, 101}) {
    optional_result = result;
    CHECK(round_trip(par::memory::unified) == 0);
    CHECK(asked == calls{"allocate", "advise", "to device", "to host", "free"});
  }
  allocation_result = fake::gpu::no_memory;
  CHECK_THAT(failure_of<par::out_of_memory>([] { round_trip(par::memory::unified); }), mentions("16 bytes wanted"));
}

TEST_CASE("a card without concurrent access is never asked for managed memory") {
  const auto guard = par::use(new_gpu(false, false));
  CHECK(round_trip(par::memory::unified) == 32);
  CHECK(asked.empty());
}

TEST_CASE("a device that shares the CPU's memory maps by default, and copies if the driver refuses") {
  const auto guard = par::use(new_gpu(false, true));
  for (const par::memory kind : {par::memory::automatic, par::memory::unified, par::memory::mapped}) {
    optional_result = 0;
    CHECK(round_trip(kind) == 0);
    CHECK(asked == calls{"register", "unregister"});
    optional_result = 801;
    CHECK(round_trip(kind) == 32);
    CHECK(asked == calls{"register"});
  }
}

TEST_CASE("rows with gaps go each way in one call") {
  const auto guard = par::use(new_gpu(false, false));
  std::vector<float> frame{1, 2, 3, 4, 5, 6};
  const auto region = par::borrow(frame.data(), par::ndrange(2, 2), 3 * sizeof(float));
  const long before = fake::state.row_copies;
  float* const on_device = region.row(1).device_data();
  CHECK(std::exchange(on_device[1], 50) == 5);
  region.flush();
  CHECK(frame == std::vector<float>{1, 2, 3, 4, 50, 6});
  CHECK(fake::state.row_copies - before == 2);
}

}  // namespace memory_driver
