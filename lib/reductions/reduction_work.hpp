// The work of a reduction. Its caller waits for it, so it may point at the caller's value.
#pragma once

#include "base/aligned_room.hpp"
#include "gpu/planned_work.hpp"
#include "reductions/mailbox.hpp"
#include "reductions/tree_launch.hpp"

#include <par/detail/reductions/reduction.hpp>

namespace par::detail {

/// What the pieces of a reduction share. It outlasts them.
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

class reduction_work final : public gpu::planned_work {
 public:
  /// Covers `part` of the space `whole`.
  reduction_work(const task& body, const reduction_code& code, const index_space& whole, const index_space& part,
                 reduction_state& state)
      : planned_work(body, part), code_(&code), whole_(&whole), state_(&state) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<reduction_work>(*this); }
  bool check(const signature& body, backend& on) const override;

  division divide(const backend& on) const override { return {&space, on.facts.gpu ? gpu::largest_tree_chunk() : 1}; }
  std::unique_ptr<work> piece(index_t begin, index_t end) const override;

  // In on_host.cpp
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return load_tree_kernels(on, what, *code_); }
  std::optional<gpu::plan> only_plan(gpu::attempt& launch) const override {
    return begin_ == 0 ? tree_kernel_for(space, launch) : gpu::plan{.kernel = state_->kernel};
  }
  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override;
  std::string name_of(const gpu::plan& chosen, gpu::device& /*on*/) const override {
    return reduction_kernels[chosen.kernel].name;
  }

  const reduction_code* code_;
  const index_space* whole_;
  reduction_state* state_;
  /// A piece has the whole space, and takes only these positions, so that the tree stays the same.
  index_t begin_ = 0, end_ = size;
};

}  // namespace par::detail
