// The work of a reduction. Its caller waits for it, so it may point at the caller's value.
#pragma once

#include "core/loop_work.hpp"
#include "core/work.hpp"

#include <par/detail/results/reduction.hpp>

namespace par::detail {
class queue;
namespace gpu {
class mailbox;
}

class reduction_work final : public work {
 public:
  /// Covers `part` of the space `whole`. `value` holds what the result is combined into.
  reduction_work(const task& body, const reduction_code& code, const index_space& whole, const index_space& part,
                 void* value)
      : work(body), code_(&code), whole_(&whole), space_(part), size_(part.size()), value_(value) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<reduction_work>(*this); }
  /// The whole space, so that a search fails before its first part runs.
  void check(const signature& body) const override { check_indices(*whole_, body, what.where); }
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;
  void load_on_gpu(gpu::device& on) const override;
  /// Only launches: run_and_wait collects the result, once the arrays are unlocked.
  void run_on_gpu(gpu::launcher& on, binding& closure) const override;

  /// Returns once the value holds the result.
  void run_and_wait(queue& on);

 private:
  void run_and_wait_on_gpu(queue& on);

  const reduction_code* code_;
  const index_space* whole_;
  index_space space_;
  index_t size_;
  void* value_;
  gpu::mailbox* mailbox_ = nullptr;
};

}  // namespace par::detail
