#include "blocks/limits.hpp"

#include "base/text.hpp"

#include <par/error.hpp>

#include <algorithm>

namespace par::detail::blocks {
namespace {

/// Small enough to fill a multiprocessor whatever the kernel's registers, and a whole number of any warps.
constexpr index_t usual_block = 256;

class grid_judge {
 public:
  grid_judge(const grid& shape, const grid_limits& limits) : shape_(shape), limits_(limits) {}

  template <class... What>
  void require(index_t value, index_t lowest, index_t highest, const char* cure, const What&... what) const {
    if (value >= lowest && value <= highest) return;
    throw error(text("par: the kernel at ", place_text(location_of(shape_)), " asks for ", value, ' ', what...,
                     ", and on ", limits_.device, " it can have ", lowest, " to ", highest, "; ",
                     value < lowest ? "check how that number is worked out" : cure));
  }

  void require_each(dim value, index_t lowest, dim highest, const char* cure, const char* what) const {
    const bool is_line = value.y == 1 && value.z == 1;
    require(value.x, lowest, highest.x, cure, what, is_line ? "" : " along x");
    require(value.y, lowest, highest.y, cure, what, " along y");
    require(value.z, lowest, highest.z, cure, what, " along z");
  }

 private:
  const grid& shape_;
  const grid_limits& limits_;
};

}  // namespace

void check_grid(const grid& shape, const grid_limits& limits) {
  const grid_judge judge(shape, limits);
  const char* const smaller_blocks = "use more blocks of fewer threads. The order is {blocks, threads}";
  judge.require_each(shape.threads(), 1, limits.block, smaller_blocks, "threads in a block");
  if (limits.launch_bound != 0) {
    judge.require(volume(shape.threads()), 1, limits.launch_bound, "use fewer, or raise its par::launch_bounds",
                  "threads in a block");
  }
  judge.require(volume(shape.threads()), 1, limits.threads, smaller_blocks, "threads in a block");
  const dim threads = shape.threads();
  const dim most_blocks{std::min(limits.grid.x, limits.threads_along_axis / threads.x),
                        std::min(limits.grid.y, limits.threads_along_axis / threads.y),
                        std::min(limits.grid.z, limits.threads_along_axis / threads.z)};
  judge.require_each(shape.blocks(), 0, most_blocks, "use fewer, with t.grid_stride()", "blocks");
  judge.require(shape.shared_bytes(), 0, limits.shared_bytes, "use smaller tiles", "bytes of dynamic shared memory");
  if (!limits.resident_blocks) return;
  judge.require(volume(shape.blocks()), 0, limits.resident_blocks(shape),
                "launch it with for_all(n), and use t.grid_stride()", "blocks at once");
}

grid grid_for_count(const grid& wanted, const grid_limits& limits) {
  const index_t count = wanted.blocks().x;
  const index_t threads = std::min(limits.launch_bound != 0 ? limits.launch_bound : usual_block, limits.threads);
  const auto with_blocks = [&](index_t blocks) {
    return grid(blocks, threads, wanted.shared_bytes(), location_of(wanted));
  };
  const index_t needed = count > 0 ? (count - 1) / threads + 1 : 0;
  if (!limits.resident_blocks) return with_blocks(needed);
  check_grid(with_blocks(0), limits);
  return with_blocks(std::min(needed, std::max<index_t>(limits.resident_blocks(with_blocks(1)), 1)));
}

}  // namespace par::detail::blocks
