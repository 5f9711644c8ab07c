// The work of a reduction of a whole space. Its result goes to a caller that waits, or to an output of one element.
#pragma once

#include "base/aligned_room.hpp"
#include "gpu/planned_work.hpp"
#include "reductions/mailbox.hpp"
#include "reductions/tree_launch.hpp"

#include <par/detail/reductions/reduction.hpp>

namespace par::detail {

/// What the pieces of a reduction share with the caller that waits for them.
struct reduction_state {
  /// What the result is combined into.
  void* value;
  /// A GPU leaves the result here, to be collected once the arrays are unlocked.
  gpu::mailbox::lease mailbox{};
  /// Chosen for the first piece.
  int kernel = 0;
  reduction_plan tree{};
  /// On the simulator indices come in any order, so every value is kept until the last one is there.
  aligned_room simulated{};
};

class reduction_work final : public gpu::planned_work<> {
 public:
  /// Covers `part` of the space `whole`. Without a `state`, the closure has an output, and no caller waits.
  reduction_work(const task& body, const reduction_code& code, const index_space& whole, const index_space& part,
                 reduction_state* state);

  std::unique_ptr<work> clone() const override { return std::make_unique<reduction_work>(*this); }
  bool check(const signature& body, backend& on) const override;

  // In on_host.cpp
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  /// Hands on the root of `count` nodes.
  void finish(const void* closure, const aligned_room& nodes, index_t count) const;

  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return load_tree_kernels(on, what, *code_); }
  std::optional<gpu::kernel_choice> only_plan(gpu::attempt& launch) const override {
    return gpu::kernel_choice{begin == 0 ? tree_kernel_for(space, launch) : state_->kernel};
  }
  void follow(const gpu::kernel_choice& chosen, gpu::attempt& launch) const override;
  std::string name_of(const gpu::kernel_choice& chosen, gpu::device& /*on*/) const override {
    return reduction_kernels[chosen.kernel].name;
  }

  const reduction_code* code_;
  index_space whole_;
  reduction_state* state_;
};

}  // namespace par::detail
