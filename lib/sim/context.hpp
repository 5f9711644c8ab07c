// The state of one simulated launch.
#pragma once

#include "base/aligned_room.hpp"
#include "launch/binding.hpp"
#include "launch/stages.hpp"
#include "sim/checker.hpp"
#include "sim/row_watch.hpp"
#include "sim/table_watch.hpp"

#include <par/space.hpp>

#include <cstdint>
#include <functional>

namespace par::detail::sim {

class machine;
class static_snapshot;

/// Other words for a loop's parts in messages. Either may be empty.
struct loop_naming {
  /// In place of "index 7".
  std::function<std::string(index_t position)> index;
  /// Where an index has threads: what one of them is running, if anything.
  std::function<std::string(int thread)> inner;
};

class context {
 public:
  /// With the machine locked. Binds the closure to watched memory, and keeps a copy of it for when the work runs.
  context(machine& on, binding& closure);

  const void* closure() const { return closure_.get(); }
  backend& device() const;
  bool has_object_addresses() const { return !object_addresses_.empty(); }

  /// Calls `simulate`, which does the whole launch, and then throws for any mistake that it went past.
  void run(const std::function<void()>& simulate);

  /// Calls `visit(position, index)` once for each index of `space`, in no order, with the checks on.
  /// A failure gains the index and the loop's line.
  void for_each_index(const index_space& space, const std::function<void(index_t, const index_t*)>& visit,
                      const loop_naming& naming = {}) {
    for_each_position(space, 0, space.size(), visit, naming);
  }
  /// The same for the positions from `begin` up to `end`.
  void for_each_position(const index_space& space, index_t begin, index_t end,
                         const std::function<void(index_t, const index_t*)>& visit, const loop_naming& naming = {});

  /// The first index, against which streamed arrays are checked. A visit may set another.
  index_t running_row = 0;
  const std::uint64_t seed;
  const int warp_size;
  checker checks;

 private:
  struct watched_scratch {
    watched_scratch(checker& checks, const stage_request& wanted);

    aligned_room room;
    watched_memory memory;
    /// Whichever thread runs the simulator finds the same room.
    std::vector<std::byte*> for_each_lane;
  };

  void watch_promises(use& promised, watched_memory& memory, bool is_part);
  /// Gives the next index scratch without values.
  void renew_scratch();
  void check_overwriting();
  void run_within_stack(const std::function<void()>& simulate);
  void check_variables(const static_snapshot& before);

  machine& machine_;
  const std::source_location where_;
  const bool only_moves_;
  std::uint64_t &pointer_doubts_, &overwrite_doubts_, &variable_doubts_;
  const void* const body_code_;
  std::deque<watched_scratch> scratch_;
  std::deque<row_watch> row_watches_;
  std::deque<table_watch> table_watches_;
  std::vector<overwritten_elements> promised_;
  closure_buffer closure_;
  object_images objects_;
  watched_memory* overwritten_ = nullptr;
  std::vector<std::byte*> captured_addresses_, object_addresses_, graph_addresses_;
  checked_chunks graph_;
  const std::size_t stack_bytes_;
};

}  // namespace par::detail::sim
