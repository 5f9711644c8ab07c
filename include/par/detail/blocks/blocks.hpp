// A kernel as its header hands it to the library, and what its threads call when they run on the host.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/base/thread_place.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/launch/task.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/grid.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>

namespace par {

/// A set of a warp's lanes: bit `k` stands for lane `k`.
using lane_mask = std::uint64_t;

namespace detail {

/// The most that a block's tiles can hold together. Dynamic shared memory goes further.
inline constexpr std::size_t most_tile_bytes = std::size_t{48} * 1024;
inline constexpr std::size_t dynamic_shared_alignment = 16;

/// The first parameter of a kernel on a GPU.
struct gpu_grid {
  gpu_box box;
  std::uint32_t shared_bytes;
  /// It has fewer threads than for_all was asked for.
  bool is_cut_short = false;
};

/// What the threads of a cooperative kernel have asked about the grid, as a set. A body that goes by its place in the
/// grid, and never by the grid's size, cannot be striding.
enum grid_question : std::uint8_t { asks_place = 1, asks_size = 2 };

PAR_FN constexpr const char* short_grid_text() {
  return "a cooperative kernel's for_all has only as many threads as can run at once, which is too few here, and the "
         "body does not stride. Write for (auto i : t.grid_stride(n))";
}

namespace blocks {
class block;
struct block_thread;
}  // namespace blocks

/// One thread of a kernel, on the CPU or the simulator.
struct host_thread {
  thread_place place;
  int warp_size;
  blocks::block* owner;
  /// The block's record of it. A thread in a sweep has none until it waits.
  blocks::block_thread* tracked;
};

/// Neighbouring blocks along x, whose threads the CPU runs as one plain loop until one of them waits.
struct host_sweep {
  /// The first thread, and then any thread of the running block.
  host_thread at;
  int end_block;
  /// Whether `at` is the very thread that failed. A failure under noexcept leaves it unset.
  bool is_exact;
};

/// The code that was compiled for one kernel. What a device cannot run is null.
struct kernel_code {
  body_type body;
  void (*run_thread)(const void* closure, host_thread& thread);
  void (*sweep)(const void* closure, host_sweep& blocks);
  const void* gpu_kernel;
  bool cooperative;
  /// In a block, by its launch bounds. 0 without any.
  int most_threads;
};

/// With `by_count`, the grid's blocks count the threads wanted, and the library deals them into blocks.
void launch_kernel(const task& what, const kernel_code& code, const grid& shape, bool by_count);

// The host tells barriers apart by where they are called.
#if PAR_DETAIL_DEVICE_PASS
struct call_site {};
#define PAR_DETAIL_CALL_SITE ::par::detail::call_site()
#else
using call_site = std::source_location;
#define PAR_DETAIL_CALL_SITE PAR_DETAIL_HERE
#endif

enum class warp_operation : std::uint8_t { sync, shuffle, ballot, match, active };

/// Returns how many threads of the block voted true.
int wait_for_block(host_thread& self, bool vote, const std::source_location& where);
void wait_for_grid(host_thread& self, const std::source_location& where);
/// A shuffle returns the `word` of lane `source`, and all but a sync of the others return lanes.
std::uint64_t meet_warp(host_thread& self, warp_operation operation, lane_mask lanes, std::uint32_t word, int source,
                        const std::source_location& where);
void note_question(host_thread& self, grid_question asked);
void pass_fence(host_thread& self, bool of_grid);

/// The block's memory for the tile that `key` stands for.
void* shared_tile(host_thread& self, const void* key, std::size_t bytes);
/// The owner for a view of these bytes of shared memory. Null on the CPU.
control* shared_owner(host_thread& self, const void* start, std::size_t bytes);
/// The block's dynamic shared memory from `first_byte` on, and in `bytes` how much that is.
std::byte* dynamic_shared_memory(host_thread& self, index_t first_byte, std::size_t alignment, index_t& bytes);

}  // namespace detail
}  // namespace par
