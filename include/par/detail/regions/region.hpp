// A region, as the headers hand it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/group_tree.hpp>
#include <par/detail/teams/region_member.hpp>
#include <par/detail/teams/team_loop.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace par::detail {

struct region_kernel {
  const char* name;
  /// It needs proof::regular.
  bool is_wide;
  dealing how;
  /// In a block. With fewer, each may have more registers.
  unsigned most_threads;
};

inline constexpr region_kernel region_kernels[] = {{"plain", false, dealing::singly, 512},
                                                   {"wide1", true, dealing::singly, 256},
                                                   {"striped", true, dealing::in_stripes, 1024},
                                                   {"wide4", true, dealing::in_runs, 1024}};
enum region_kernel_number : std::uint8_t { plain_region, wide1_region, striped_region, wide4_region };

struct region_plan {
  region_memory memory;
  /// As in a reduction_plan.
  std::uint64_t* mailbox;
  std::uint32_t ticket;
  std::uint32_t zero;
};

/// The code that was compiled for one body. What a device cannot run is null.
struct region_code {
  body_type body;
  /// The same, with a site of its own, and the probe of the code between inner loops.
  body_type between_loops;
  /// 0 if it has no result.
  std::size_t value_size;
  void (*run)(const void* closure, const team_state& team, void* value);
  const void* kernels[std::extent_v<decltype(region_kernels)>];
};

/// With a `value`, it waits.
void launch_region(const task& what, const region_code& code, void* value);

/// How a region, or a queue of jobs, runs on a GPU.
struct grid_tuning {
  int kernel = 0;
  /// A launch gets no more than can be resident.
  unsigned blocks = 0;
  unsigned block_threads = largest_loop_block;
  /// 1 if the blocks are one cluster.
  unsigned is_cluster = 0;
  /// The threads of a job.
  unsigned team_size = 1;
};
/// For tests: the plan of this thread's launches. With no blocks, the tuner chooses.
extern constinit thread_local grid_tuning forced_grid;
/// Whether this thread's last region on a GPU had a barrier before each loop too.
extern constinit thread_local bool last_region_waited_before_loops;

}  // namespace par::detail
