// The work of one step from an array to another, or of several that end where they began.
//
// Every plan ends in the same array, so the tuner can compare plans that fuse different numbers of steps.
//
// The kernel that streams through registers handles no edges. The one with tiles in shared memory handles every edge,
// and takes small grids and the frame that the first leaves. Neither calls the body on a halo's stale values, since it
// might use them as indices. The CPU's tiles work on bytes in the library, and only the loop over a box is compiled for
// each body.
#pragma once

#include "gpu/planned_work.hpp"
#include "stencils/gpu_passes.hpp"

#include <par/detail/stencils/stencil_loop.hpp>

#include <algorithm>
#include <utility>

namespace par::detail {

/// The trip back.
inline stencil_pass reversed(stencil_pass pass) {
  std::swap(pass.from, pass.to);
  std::swap(pass.from_stride, pass.to_stride);
  return pass;
}

class stencil_work final : public gpu::planned_work<stencil_tuning> {
 public:
  /// One step into the closure's target.
  static constexpr int one_way = 0;

  stencil_work(const task& body, const stencil_code& code, const layout& shape, int steps, bool measures);

  std::unique_ptr<work> clone() const override { return std::make_unique<stencil_work>(*this); }
  /// Its body gets a window, and no indices.
  bool check(const signature& /*body*/, backend& /*on*/) const override { return true; }
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  /// Calls `run(pass)` for each trip. `steps_for(left)` says how many steps the next one takes.
  template <class Steps, class Run>
  void for_each_pass(const void* closure, const Steps& steps_for, const Run& run) const {
    stencil_pass pass = code_->first_pass(closure);
    unsigned long long* const change = std::exchange(pass.change, nullptr);
    if (steps_ == one_way) return run(pass);
    bool is_home = true;
    for (int left = steps_; left > 0 || !is_home; is_home = !is_home, pass = reversed(pass)) {
      pass.steps = left > 0 ? steps_for(left, is_home) : 0;
      left -= pass.steps;
      pass.change = measures_ && left == 0 && pass.steps > 0 ? change : nullptr;
      run(pass);
    }
  }

  /// For trips of any length up to `most`: equal ones, in a number that ends at home.
  static int even_share(int left, bool is_home, int most);

  // stencil_plans.cpp
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override;
  std::optional<stencil_tuning> only_plan(gpu::attempt& launch) const override;
  std::vector<stencil_tuning> candidates(gpu::attempt& launch) const override;
  unsigned variant(gpu::attempt& launch) const override;
  void follow(const stencil_tuning& chosen, gpu::attempt& launch) const override;
  std::string name_of(const stencil_tuning& chosen, gpu::device& on) const override;

  const stencil_code* code_;
  layout shape_;
  int steps_;
  bool measures_;
};

/// For tests: the kernel that this thread's stencils take on a GPU, where it can do them. -1 leaves it to the tuner.
extern constinit thread_local int forced_stencil_kernel;

}  // namespace par::detail
