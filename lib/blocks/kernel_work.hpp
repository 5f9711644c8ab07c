// The work of par::kernel.
#pragma once

#include "blocks/limits.hpp"
#include "core/work.hpp"

#include <par/detail/blocks.hpp>

namespace par::detail::blocks {

class kernel_work final : public work {
 public:
  kernel_work(const task& body, const kernel_code& code, const grid& shape) : work(body), code_(&code), shape_(shape) {}

  /// A kernel's body takes no indices that might not fit.
  void check(const signature& /*body*/) const override {}
  std::unique_ptr<work> clone() const override { return std::make_unique<kernel_work>(*this); }

  // In on_host.cpp
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

  // In on_gpu.cpp
  void load_on_gpu(gpu::device& on) const override;
  void run_on_gpu(gpu::launcher& on, binding& closure) const override;
  std::optional<std::uint64_t> gpu_plan(gpu::device& on, binding& closure) const override;

 private:
  const kernel_code* code_;
  grid shape_;
};

/// Loads the kernel on first use.
grid_limits limits_on_gpu(gpu::device& on, const task& what, const kernel_code& code);

}  // namespace par::detail::blocks
