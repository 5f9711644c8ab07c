// What the launches of compiled kernels and compiled loops share.
#pragma once

#include "core/work.hpp"
#include "gpu/launcher.hpp"
#include "jit/program.hpp"

#include <memory>
#include <source_location>

namespace par::detail::rtc {

/// Checks the arguments, and returns the GPU that the call goes to.
gpu::device& accept(const kernel_state& kernel, const erased_call& call, const std::source_location& where);

class jit_work : public work {
 public:
  jit_work(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const gpu::device& on,
           const std::source_location& where);

  void check(const signature& /*body*/) const override {}
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 protected:
  /// The address of each parameter, after `first` unless that is null. It lasts until this thread's next call.
  void** parameters(const void* first, binding& closure) const;

  std::shared_ptr<kernel_state> kernel_;

 private:
  const call_layout* layout_;
};

}  // namespace par::detail::rtc
