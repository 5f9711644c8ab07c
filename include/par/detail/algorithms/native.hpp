// Work that is not a loop: host code that gets a device's addresses of its arrays, and does the rest itself.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/device/fault.hpp>
#include <par/detail/device/vendor.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/task.hpp>

#include <cstddef>
#include <functional>
#include <source_location>

namespace par::detail {
namespace gpu {
class launcher;
}

/// The CPU's threads, or the simulator's one.
class host_team {
 public:
  explicit host_team(int threads) : threads_(threads) {}
  int threads() const { return threads_; }
  /// Calls `run(part)` for each part from 0 up to `parts`, in no order.
  void in_parallel(index_t parts, const std::function<void(index_t)>& run) const;

 private:
  int threads_;
};

/// A GPU, whose context is current, and the stream to queue work on.
class gpu_access {
 public:
  gpu_access(const gpu::launcher& on, const std::source_location& where) : on_(on), where_(where) {}

  void* stream() const;
  int multiprocessors() const;
  /// Where its kernels report a failed check.
  launch_tag tag() const;
  /// From par's pool, in the stream's order. Throws out_of_memory.
  void* allocate(std::size_t bytes) const;
  void free(void* block) const noexcept;
  /// Throws unless the vendor's status is success.
  void check(int status) const;

 private:
  const gpu::launcher& on_;
  std::source_location where_;
};

struct native_code {
  body_type body;
  void (*run_on_host)(const void* closure, const host_team& team);
  void (*run_on_gpu)(const void* closure, const gpu_access& gpu);
};

void launch_native(const task& what, const native_code& code);
/// Returns once the host code has run, which on the simulator is later than the launch.
void launch_native_now(const task& what, const native_code& code);

/// Throws if an index of the space does not fit the body's parameter. It runs nothing.
void require_indices_fit(const task& what, const index_space& space);
[[noreturn]] void refuse_key(index_t position, index_t key, index_t count);
[[noreturn]] void refuse_scan_space(const index_space& space, const index_space& shape);
[[noreturn]] void refuse_shapes(const char* operation, const index_space& one, const index_space& other);

inline namespace PAR_DETAIL_COMPILER {

/// The closure's body is called with a host_team or a gpu_access, and then its arguments.
template <class Closure, bool OnHost = Closure::runs_on_host>
PAR_DETAIL_PER_MODULE const native_code& compile_native() {
  static site memory;
  return once([] {
    native_code made{{closure_type_of<Closure>(), &memory, nullptr, nullptr, nullptr}, nullptr, nullptr};
    if constexpr (OnHost) {
      made.body.host_signature = [](const void* /*closure*/) { return signature{}; };
      made.run_on_host = [](const void* closure, const host_team& team) {
        static_cast<const Closure*>(closure)->on_host(team);
      };
    }
#if PAR_DETAIL_GPU_COMPILER
    made.body.toolchain = &this_toolchain;
    made.run_on_gpu = [](const void* closure, const gpu_access& gpu) {
      static_cast<const Closure*>(closure)->on_host(gpu);
    };
#endif
    return made;
  });
}

template <class Step, class... Arguments>
void run_native(const std::source_location& where, const Step& step, const Arguments&... arguments) {
  const closure<Step, Arguments...> whole{{arguments}..., step};
  const native_code& code = compile_native<closure<Step, Arguments...>>();
  launch_native({&code.body, &whole, where}, code);
}

}  // namespace PAR_DETAIL_COMPILER

/// The address in a handle that is bound to a GPU. Null for an array without elements.
template <class Handle>
typename Handle::element_type* gpu_address(const Handle& bound) {
  return reinterpret_cast<typename Handle::element_type*>(reference_of(bound).data);
}

}  // namespace par::detail
