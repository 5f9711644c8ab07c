#include "blocks/grid_work.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace par::detail::blocks {
namespace {

/// On the host, each thread of a cooperative kernel holds a stack until the kernel ends.
constexpr index_t most_resident_host_threads = 16384;

dim as_dim(gpu::extent3 of) { return {of.x, of.y, of.z}; }

gpu::extent3 as_extent(dim of) {
  return {static_cast<unsigned>(of.x), static_cast<unsigned>(of.y), static_cast<unsigned>(of.z)};
}

index_t resident_blocks(gpu::device& on, const gpu::kernel& code, const grid& shape) {
  if (!on.hardware.can_cooperate) return 0;
  const gpu::device::scope active(on);
  return on.resident_blocks(code, static_cast<unsigned>(volume(shape.threads())), shape.shared_bytes());
}

}  // namespace

grid_work::grid_work(const task& body, const grid& shape, bool by_count, bool cooperative, int launch_bound)
    : planned_work(body), shape_(shape), by_count_(by_count), cooperative_(cooperative), launch_bound_(launch_bound) {
  // The CPU switches between a block's threads, so each costs it as much as many indices do.
  constexpr double indices_in_thread = 32;
  const auto count = [](dim of) {
    return static_cast<double>(of.x) * static_cast<double>(of.y) * static_cast<double>(of.z);
  };
  const double threads = count(shape.blocks()) * (by_count ? 1 : count(shape.threads()));
  amount = static_cast<index_t>(std::clamp(threads * indices_in_thread, 0.0, 0x1p62));
}

grid_limits grid_work::limits_on(backend& device) const {
  grid_limits limits{.device = device.facts.id, .launch_bound = launch_bound_};
  if (cooperative_) {
    limits.resident_blocks = [](const grid& shape) { return most_resident_host_threads / volume(shape.threads()); };
  }
  if (!device.facts.gpu) return limits;
  auto& on = static_cast<gpu::device&>(device);
  const gpu::kernel& code = kernels_on(on).front();
  limits = {on.facts.name,
            launch_bound_,
            code.facts.most_threads,
            as_dim(on.hardware.largest_block),
            as_dim(on.hardware.largest_grid),
            on.dynamic_shared_room(code),
            on.hardware.threads_along_axis};
  if (cooperative_) limits.resident_blocks = [&](const grid& shape) { return resident_blocks(on, code, shape); };
  return limits;
}

grid grid_work::grid_on(backend& device) const {
  return by_count_ ? grid_for_count(shape_, limits_on(device)) : shape_;
}

bool grid_work::check(const signature& /*body*/, backend& on) const {
  const grid chosen = grid_on(on);
  check_grid(chosen, limits_on(on));
  return volume(chosen.blocks()) > 0;
}

// HIP does not capture a cooperative launch: it runs it at once.
std::optional<std::uint64_t> grid_work::gpu_plan(gpu::launcher& on, binding& /*closure*/) const {
  if (cooperative_ && on.device.facts.gpu == gpu_vendor::hip) return {};
  return 0;
}

gpu::launch_geometry grid_work::geometry_on(gpu::device& on) const {
  const grid chosen = grid_on(on);
  return {.grid = as_extent(chosen.blocks()),
          .block = as_extent(chosen.threads()),
          .shared_bytes = static_cast<unsigned>(chosen.shared_bytes()),
          .cooperative = cooperative_};
}

std::string grid_work::name_of(const gpu::kernel_choice& /*chosen*/, gpu::device& on) const {
  return text("blocks of ", volume(grid_on(on).threads()));
}

}  // namespace par::detail::blocks
