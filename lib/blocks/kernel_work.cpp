#include "blocks/kernel_work.hpp"

#include "core/launch.hpp"
#include "core/thread_state.hpp"
#include "gpu/device.hpp"

namespace par::detail {
namespace blocks {
namespace {

/// On the host, each thread of a cooperative kernel holds a stack until the kernel ends.
constexpr index_t most_resident_host_threads = 16384;

grid_limits limits_on(backend& device, const task& what, const kernel_code& code) {
  if (device.facts.gpu) return limits_on_gpu(static_cast<gpu::device&>(device), what, code);
  grid_limits limits{.device = device.facts.id};
  if (code.cooperative) {
    limits.resident_blocks = [](const grid& shape) { return most_resident_host_threads / volume(shape.threads()); };
  }
  return limits;
}

}  // namespace
}  // namespace blocks

void launch_kernel(const task& what, const kernel_code& code, const grid& shape, bool by_count) {
  backend& device = queue_for(what, this_thread().current_queue()).device();
  const blocks::grid_limits limits = blocks::limits_on(device, what, code);
  const grid chosen = by_count ? blocks::grid_for_count(shape, limits) : shape;
  blocks::check_grid(chosen, limits);
  if (blocks::volume(chosen.blocks()) > 0) submit(blocks::kernel_work(what, code, chosen));
}

}  // namespace par::detail
