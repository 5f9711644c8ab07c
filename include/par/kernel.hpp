// Kernels: a body that runs once for each thread of a grid of blocks.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/blocks/blocks.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/launch/arguments.hpp>
#include <par/detail/launch/body_checks.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/grid.hpp>
#include <par/thread.hpp>

#include <source_location>
#include <type_traits>

namespace par {
namespace detail {
inline namespace PAR_DETAIL_COMPILER {

#if PAR_DETAIL_GPU_COMPILER
// The closure is never rebuilt from restrict words: the compiler would then drop reloads after a barrier.
template <class Closure, bool Cooperative>
__global__ void block_kernel([[maybe_unused]] const PAR_DETAIL_IN_PLACE gpu_grid launch,
                             [[maybe_unused]] const PAR_DETAIL_IN_PLACE Closure body) {
#if PAR_DETAIL_DEVICE_PASS
  declare_wide_kernel<false>();
  if (launch.box.can_fail) note_box(launch.box);
  body.on_device(thread(launch, Cooperative));
#endif
}
#endif

template <class Closure, bool Cooperative>
kernel_code compile_kernel() {
  static site memory;
  kernel_code code{make_body_type<Closure, type_list<thread>, 0>(memory), nullptr, nullptr, Cooperative};
  if constexpr (Closure::runs_on_host) {
    code.run_thread = [](const void* closure, host_thread& self) {
      static_cast<const Closure*>(closure)->on_host(thread(self, Cooperative));
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  code.gpu_kernel = reinterpret_cast<const void*>(&block_kernel<Closure, Cooperative>);
#endif
  return code;
}

template <bool Cooperative>
struct kernel_launcher {
  grid shape;
  bool by_count;

  template <class Closure>
  void operator()(const Closure& closure) const {
    refuse_scratch<Closure>();
    const kernel_code& code = once([] { return compile_kernel<Closure, Cooperative>(); });
    launch_kernel({&code.body, &closure, location_of(shape)}, code, shape, by_count);
  }
};

/// A kernel with its grid, waiting for its arguments.
template <class Body, bool Cooperative>
struct [[nodiscard("a kernel runs once it has its arguments: write kernel[{blocks, threads}](...)")]] kernel_call {
  Body body;
  kernel_launcher<Cooperative> launcher;

  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    if constexpr (check_body<Body, type_list<thread>, passed_as<std::remove_reference_t<Arguments>>...>()) {
      with_closure(launcher, body, arguments...);
    }
  }
};

template <class Body, bool Cooperative>
class basic_kernel {
 public:
  explicit basic_kernel(const Body& body) : body_(body) {}

  /// `kernel[{blocks, threads}](arguments...)` calls `body(thread, arguments...)` in every thread.
  kernel_call<Body, Cooperative> operator[](const grid& shape) const { return {body_, {shape, false}}; }

  /// `kernel.for_all(n)(arguments...)` picks a grid along x with at least `n` threads. A cooperative kernel gets no
  /// more blocks than can run at once.
  template <integer Count, integer Bytes = int>
  kernel_call<Body, Cooperative> for_all(Count count, Bytes shared_bytes = 0,
                                         std::source_location where = PAR_DETAIL_HERE) const {
    return {body_, {grid(count, 1, shared_bytes, where), true}};
  }

 private:
  Body body_;
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// A body that takes a par::thread and then its arguments, which pass as they do to a loop.
template <class Body>
class kernel : public detail::basic_kernel<Body, false> {
 public:
  explicit kernel(Body body) : detail::basic_kernel<Body, false>(body) {}
};

/// A kernel whose blocks all run at once, so that its body may call sync_grid().
template <class Body>
class cooperative_kernel : public detail::basic_kernel<Body, true> {
 public:
  explicit cooperative_kernel(Body body) : detail::basic_kernel<Body, true>(body) {}
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
