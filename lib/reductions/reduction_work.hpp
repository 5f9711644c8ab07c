// The work of a reduction. Its caller waits for it, so it may point at the caller's value.
#pragma once

#include "gpu/planned_work.hpp"
#include "reductions/mailbox.hpp"
#include "reductions/tree_launch.hpp"

#include <par/detail/reductions/reduction.hpp>

namespace par::detail {

class reduction_work final : public gpu::planned_work {
 public:
  /// Covers `part` of the space `whole`. `value` holds what the result is combined into. A GPU leaves it in `mailbox`,
  /// to be collected once the arrays are unlocked.
  reduction_work(const task& body, const reduction_code& code, const index_space& whole, const index_space& part,
                 void* value, gpu::mailbox::lease& mailbox)
      : planned_work(body, part), code_(&code), whole_(&whole), value_(value), mailbox_(&mailbox) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<reduction_work>(*this); }
  bool check(const signature& body, backend& on) const override;

  // In on_host.cpp
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return load_tree_kernels(on, what, *code_); }
  std::optional<gpu::plan> only_plan(gpu::attempt& launch) const override { return tree_kernel_for(space, launch); }
  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override;
  std::string name_of(const gpu::plan& chosen, gpu::device& /*on*/) const override {
    return reduction_kernels[chosen.kernel].name;
  }

  const reduction_code* code_;
  const index_space* whole_;
  void* value_;
  gpu::mailbox::lease* mailbox_;
};

}  // namespace par::detail
