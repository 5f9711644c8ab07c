// The work of par::for_each. Each back end's folder has its part, in loop.cpp.
#pragma once

#include "core/work.hpp"

#include <par/detail/loop.hpp>

namespace par::detail {

/// Throws if an index of `space` does not fit the body's parameter for its axis.
void check_indices(const index_space& space, const signature& body, const std::source_location& where);

class loop_work final : public work {
 public:
  loop_work(const task& body, const loop_code& code, const index_space& space)
      : work(body), code_(&code), space_(space), size_(space.size()) {}

  index_t size() const { return size_; }

  std::unique_ptr<work> clone() const override { return std::make_unique<loop_work>(*this); }
  void check(const signature& body) const override { check_indices(space_, body, what.where); }
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;
  void load_on_gpu(gpu::device& on) const override;
  void run_on_gpu(gpu::launcher& on, binding& closure) const override;
  std::optional<std::uint64_t> gpu_plan(gpu::device& on, binding& closure) const override;
  bool is_small_loop(const gpu::device& on) const override;

 private:
  const loop_code* code_;
  index_space space_;
  index_t size_;
};

}  // namespace par::detail
