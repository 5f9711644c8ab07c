// A loop over teams, as the headers hand it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/detail/launch/task.hpp>
#include <par/detail/reductions/group_tree.hpp>
#include <par/space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace par::detail {

/// An inner loop with its type erased.
struct inner_loop {
  const void* items;
  std::size_t items_size;
  index_space space;
  /// 0 if it has no result.
  std::size_t value_size;
  /// False for `nowait`.
  bool ends_in_barrier;
  /// The nanoseconds that a position took, the last time that CPU threads shared this loop.
  std::atomic<float>* pace;
  /// Runs a position, or an aligned run of them with its handles made cheap, and writes the node.
  void (*run_one)(const void* items, index_t position, void* node);
  void (*run_many)(const void* items, index_t first, index_t count, void* node);
  void (*join)(const void* items, void* left, const void* right);
};

/// Runs the inner loops of a team that is more than one host thread.
class team_helper {
 public:
  /// Writes the root, unless the loop is empty.
  virtual void share(const inner_loop& loop, void* root) = 0;
  /// A shorter loop is not worth sharing.
  index_t shortest = 0;

 protected:
  ~team_helper() = default;
};

class region_member;

struct team_state {
  thread_group threads;
  /// For keep_rounded.
  std::uint32_t zero = 0;
  /// The kernel can merge the loads and stores of adjacent indices.
  bool is_wide = false;
  team_helper* helper = nullptr;
  /// On a GPU, for a closure with stages.
  stage_channel stages{};
  /// On a GPU, for a team that is a whole launch. `threads` is then this thread's block.
  region_member* region = nullptr;
};

/// The first two take teams of 1 to 32 lanes, and the others a block.
enum team_kernel : std::uint8_t { plain_lanes, wide_lanes, plain_block, wide_block, team_kernel_count };

/// A team computes for long between its loads, so the memory would be idle unless later rows were prefetched. Only the
/// body knows what it reads, so this array is a guess, which the tuner keeps if it pays.
struct read_ahead {
  /// Both are multiples of wide_bytes. Without bytes, nothing is read.
  const std::byte* start;
  std::uint64_t bytes;
  /// Each position's share, and how far the requests run ahead.
  std::uint32_t bytes_each, lead_bytes;
};

struct team_plan {
  /// A team has `1 << shift` threads.
  std::uint32_t shift;
  /// The teams of the launch, which take the positions in turn.
  std::uint32_t teams;
  std::uint32_t zero;
  read_ahead ahead;
};

/// The code that was compiled for one body. What a device cannot run is null.
struct team_code {
  body_type body;
  void (*run_positions)(const void* closure, const team_state& team, const index_space& space, index_t begin,
                        index_t end, index_t& failed);
  void (*run_index)(const void* closure, const team_state& team, const index_t* index);
  const void* kernels[team_kernel_count];
};

void launch_teams(const task& what, const team_code& code, const index_space& space);

[[noreturn]] void refuse_inner_index(index_t index, index_t lowest, index_t highest);

/// For tests: the threads of each team that this thread starts on a GPU. 0 leaves it to the tuner.
extern constinit thread_local unsigned forced_team_size;

}  // namespace par::detail
