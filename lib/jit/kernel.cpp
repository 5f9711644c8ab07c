// One compiled kernel: its code on each GPU, and the calls that it accepts.
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/stopwatch.hpp"
#include "jit/parameters.hpp"
#include "jit/program.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace par::detail::rtc {
namespace {

/// Queued work and graphs may use a module at any time, so it stays. The same code is loaded only once.
struct loaded_modules {
  std::mutex mutex;
  std::map<std::pair<int, std::string>, gpu::module_handle> by_gpu_and_code;
};

gpu::module_handle module_of(gpu::device& on, const image& compiled, const target& wanted) {
  auto& all = immortal<loaded_modules>();
  const std::scoped_lock lock(all.mutex);
  gpu::module_handle& module = all.by_gpu_and_code[{on.slot, compiled.code}];
  if (module != nullptr) return module;
  gpu::module_handle fresh = nullptr;
  const gpu::status result = on.api.load_module(&fresh, compiled.code.c_str());
  if (gpu::is_unloadable_code(result)) {
    throw no_device(text("par: ", on.facts.name, " is ", on.facts.architecture, ", and cannot load what ",
                         compiler::of(wanted).version(), " made for ", wanted.architecture, ": ",
                         on.api.explain(result), ". Name no architecture in the options, or update the driver"));
  }
  on.check(result, "loading compiled code");
  return module = fresh;
}

}  // namespace

kernel_state::kernel_state(std::shared_ptr<program_state> program, std::string name, int axes)
    : axes(axes),
      program_(std::move(program)),
      name_(std::move(name)),
      parameters_(program_->find(name_, program_->first_target()).parameters) {}

gpu::kernel kernel_state::load(gpu::device& on) const {
  const target wanted = program_->target_for(on.facts);
  const auto compiled = program_->find(name_, wanted);
  if (compiled.parameters != parameters_) {
    throw compile_error(text("par: ", name_, " has other parameters on ", wanted.architecture, " than on ",
                             program_->first_target().architecture, "; compile the source once for each"));
  }
  const untimed_scope untimed;
  // Kernels of one module share its __device__ variables.
  const bool in_whole =
      compiled.own == compiled.whole || compiled.whole->code.find(compiled.symbol) != std::string::npos;
  gpu::kernel made;
  const auto find_in = [&](const image& code) {
    return on.api.find_function(module_of(on, code, wanted), compiled.symbol.c_str(), made.function);
  };
  if (!in_whole || find_in(*compiled.whole) != gpu::success) on.check(find_in(*compiled.own), "loading a kernel");
  on.check(on.api.describe(made.function, made.facts), "loading a kernel");
  return on.with_large_shared_memory(made);
}

void kernel_state::check(const call_layout& layout, const std::source_location& where) const {
  const accepted_call* const latest = latest_call_.load(std::memory_order_acquire);
  if (latest != nullptr && latest->layout == &layout) return;
  check_arguments(axes > 0 ? "the loop" : name_, user_parameters(), layout.arguments, where);
}

const body_type& kernel_state::body_for(const call_layout& layout, gpu_vendor vendor) {
  const auto matches = [&](const accepted_call& call) {
    return call.layout == &layout && call.toolchain.vendor == vendor;
  };
  const accepted_call* const latest = latest_call_.load(std::memory_order_acquire);
  if (latest != nullptr && matches(*latest)) return latest->body;

  const std::scoped_lock lock(mutex_);
  auto call = std::ranges::find_if(calls_, matches);
  if (call == calls_.end()) {
    call = calls_.emplace(calls_.end());
    call->layout = &layout;
    call->toolchain = {vendor, "", nullptr};
    // An array that arrives as a pointer to const stays current on the host.
    for (std::size_t k = 0; k < layout.arguments.size(); ++k) {
      if (user_parameters()[k].is_const) call->state.parameters.read_only.add(layout.arguments[k].offset);
    }
    call->state.has_signature = true;
    call->memory.state = &call->state;
    call->body = {layout.closure, &call->memory, nullptr, &call->toolchain, nullptr};
  }
  latest_call_.store(&*call, std::memory_order_release);
  return call->body;
}

}  // namespace par::detail::rtc
