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
  /// They need not all run on one device.
  bool is_loose = false;

  index_t positions_in_row() const { return space->size() / space->axes[0].size(); }
  static division by_rows(const index_space& indices) {
    return {&indices, indices.size() / indices.axes[0].size(), true};
  }
};

class work {
 public:
  explicit work(const task& body) : what(body) {}
  virtual ~work() = default;

  /// For work that runs later: on the simulator, or in a recording.
  virtual std::unique_ptr<work> clone() const = 0;

  /// Throws if a body with these parameters cannot do this work there. False if there is nothing to do.
  /// Nothing has run or moved yet.
  virtual bool check(const signature& /*body*/, backend& /*on*/) const { return true; }

  /// Its indices, or their like: the time that it takes grows with this. 0 if only its arrays tell.
  virtual index_t amount() const { return 0; }
  virtual division divide(const backend& /*on*/) const { return {}; }
  /// The work of those positions. Pieces run in order, and together cover the space.
  virtual std::unique_ptr<work> piece(index_t /*begin*/, index_t /*end*/) const { return {}; }

  /// `closure` is bound.
  virtual void run_on_host(const void* closure) const = 0;
  virtual void simulate(const void* closure, sim::context& checks) const = 0;

  /// Loads its kernels, before any array is locked or moved.
  virtual void load_on_gpu(gpu::device& on) const = 0;
  virtual void run_on_gpu(gpu::launcher& on, binding& closure) const = 0;
  /// Names the kernels and grid that run_on_gpu would use now, so that a graph knows when it is out of date.
  /// Nothing while the work has to be launched directly.
  virtual std::optional<std::uint64_t> gpu_plan(gpu::launcher& on, binding& closure) const = 0;
  /// Whether it is one launch of the plain kernel, whose threads all run at once.
  virtual bool is_small_loop(const gpu::device& /*on*/) const { return false; }
  /// For the profile: the indices of a plain loop, each of which may make atomics.
  virtual index_t plain_indices() const { return 0; }

  task what;
  /// For a caller that waits for a result outside the arrays: gets the queued work that the result comes from.
  lineage* result_sources = nullptr;
};

/// Throws if an index of `space` does not fit the body's parameter for its axis.
void check_indices(const index_space& space, const signature& body, const std::source_location& where);

}  // namespace par::detail
