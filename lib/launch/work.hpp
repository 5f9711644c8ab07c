// One kind of launch, and how each back end runs it.
#pragma once

#include <par/detail/launch/task.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace par::detail {

class backend;
class binding;
class lineage;
namespace sim {
class context;
}
namespace gpu {
class device;
class launcher;
}  // namespace gpu

/// How work can be cut along its first axis.
struct division {
  /// Null if it cannot.
  const index_space* space = nullptr;
  /// Pieces start on multiples of this many positions.
  index_t unit = 1;
  /// The pieces need not all run on one device.
  bool is_loose = false;
  bool has_segments = false;

  index_t positions_in_row() const { return space->size() / space->axes[0].size(); }
};

/// What the shared parts of a launch need to know about a kind of work.
struct work_traits {
  enum class cutting : std::uint8_t {
    never,
    /// A piece's space is some rows of the whole.
    by_rows,
    /// A piece keeps the whole space, and takes the positions from `begin` up to `end`.
    by_positions
  };
  cutting cuts = cutting::never;
  /// On a GPU, pieces that are cut by positions start on multiples of this.
  index_t gpu_unit = 1;
  /// par::automatic() must not run a first part by itself, since a wrong offset after it has to stop every item.
  bool has_segments = false;
  /// An index stands for many calls of a body, and only the device knows how many.
  bool has_inner_loops = false;
  /// All the threads share one scratch.
  bool is_one_team = false;
  /// A GPU cannot run it with fewer threads, each of which needs scratch of its own.
  unsigned least_gpu_threads = 1;
  /// In a block.
  unsigned most_gpu_threads = 256;
  /// The profile looks in such a loop for many indices that update few elements.
  bool is_plain_loop = false;
};

class work {
 public:
  explicit work(const task& body, const index_space& indices = {})
      : what(body), space(indices), size(indices.size()), end(size), amount(indices.rank > 0 ? size : 0) {}
  virtual ~work() = default;

  /// For work that runs later: on the simulator, or in a recording.
  virtual std::unique_ptr<work> clone() const = 0;

  /// Throws if a body with these parameters cannot do this work there. False if there is nothing to do.
  /// Nothing has run or moved yet.
  virtual bool check(const signature& body, backend& on) const;

  /// `closure` is bound, and its stages have their memory.
  virtual void run_on_host(const void* closure) const = 0;
  virtual void simulate(const void* closure, sim::context& checks) const = 0;

  /// Loads the kernels, before any array is locked or moved.
  virtual void load_on_gpu(gpu::device& /*on*/) const {}
  virtual void run_on_gpu(gpu::launcher& on, binding& closure) const = 0;
  /// Names the kernels and grid that run_on_gpu would use now, so that a graph knows when it is out of date.
  /// Nothing while the work has to be launched directly.
  virtual std::optional<std::uint64_t> gpu_plan(gpu::launcher& on, binding& closure) const = 0;
  /// Whether the work is one launch of the plain kernel, whose threads all run at once.
  virtual bool is_small_loop(const gpu::device& /*on*/) const { return false; }

  division divide(const backend& on) const;
  /// The work of the positions from `first` up to `last`. Pieces run in order, and together cover the space.
  std::unique_ptr<work> piece(index_t first, index_t last) const;

  task what;
  index_space space;
  index_t size;
  /// The positions of the whole work that this is a piece of.
  index_t begin = 0, end;
  /// The indices, or their like: the work's time grows with this. 0 if only its arrays tell.
  index_t amount;
  work_traits traits;
  /// For a caller that waits for a result outside the arrays: gets the queued work that the result comes from.
  lineage* result_sources = nullptr;
  /// Set by its launch: a GPU checks its objects or its graph after the work's own kernels.
  mutable bool is_checked_afterwards = false;
};

/// Throws if an index of `space` does not fit the body's parameter for its axis.
void check_indices(const index_space& space, const signature& body, const std::source_location& where);

}  // namespace par::detail
