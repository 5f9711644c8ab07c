// Finds each vendor's GPUs.
#include "core/backend.hpp"
#include "core/process.hpp"
#include "core/site.hpp"
#include "gpu/device.hpp"
#include "gpu/driver.hpp"

#include <par/error.hpp>

#include <atomic>

namespace par::detail {
namespace {

struct vendor_state {
  std::unique_ptr<gpu::driver> driver;
  gpu_list found;
};

constinit std::atomic<int> gpus_found{0};

const vendor_state* discover(std::unique_ptr<gpu::driver> (*load)()) {
  auto state = std::make_unique<vendor_state>();
  try {
    state->driver = load();
    gpu::driver& api = *state->driver;
    gpu::device::watch_fork();
    int count = 0;
    if (const gpu::status result = api.count_devices(count)) throw no_device(api.explain(result));
    if (count == 0) throw no_device("the driver shows no GPU");
    for (int ordinal = 0; ordinal < count && gpus_found < most_gpus; ++ordinal) {
      gpu::hardware_facts facts;
      if (const gpu::status result = api.describe(ordinal, facts)) throw no_device(api.explain(result));
      state->found.devices.push_back(new gpu::device(api, ordinal, gpus_found++, facts));
    }
  } catch (const no_device& reason) {
    state->found.why_not = reason.what();
  }
  return state.release();
}

}  // namespace

const gpu_list& gpus_of(gpu_vendor vendor) {
  if (vendor == gpu_vendor::cuda) {
    static const vendor_state* const cuda = discover(gpu::load_cuda_driver);
    return cuda->found;
  }
  static const vendor_state* const hip = discover(gpu::load_hip_driver);
  return hip->found;
}

}  // namespace par::detail
