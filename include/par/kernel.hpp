// Kernels: a body that runs once for each thread of a grid of blocks.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/blocks/blocks.hpp>
#include <par/detail/blocks/host_kernel.hpp>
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

/// A kernel's promise that no block has more than `Threads`. NVIDIA's compiler then uses so few registers that `Blocks`
/// such blocks fit on a multiprocessor.
template <int Threads, int Blocks = 1>
struct launch_bounds {
  static_assert(Threads >= 1 && Threads <= 1024 && Blocks >= 1,
                "par: launch_bounds takes 1 to 1024 threads in a block, and then at least 1 block");
};

namespace detail {
inline namespace PAR_DETAIL_COMPILER {

#if PAR_DETAIL_GPU_COMPILER
// The closure is never rebuilt from restrict words: the compiler would then drop reloads after a barrier.
template <bool Cooperative, class Closure>
__device__ PAR_DETAIL_INLINE void run_gpu_thread([[maybe_unused]] const gpu_grid& launch,
                                                 [[maybe_unused]] const Closure& body) {
#if PAR_DETAIL_DEVICE_PASS
  declare_wide_kernel<false>();
  if (launch.box.can_fail) note_box(launch.box);
  unsigned questions = 0;
  stage_scope<Closure>(launch.box)
      .open(body)
      .on_device(thread(launch, Cooperative, Cooperative ? &questions : nullptr));
  if (!Cooperative || !launch.is_cut_short || blockIdx.x != 0) return;
  const bool uses_place = __syncthreads_or(questions & asks_place) != 0;
  const bool uses_size = __syncthreads_or(questions & asks_size) != 0;
  if (!uses_place || uses_size || threadIdx.x != 0) return;
  // A PAR_ASSERT would mark every such kernel as one that can fail.
  describe_assertion(claim_record(launch.box.tag, rank_of_kernel), "the body strides", short_grid_text(), __FILE__,
                     __LINE__);
#endif
}

template <class Closure, bool Cooperative>
__global__ void block_kernel(const PAR_DETAIL_IN_PLACE gpu_grid launch, const PAR_DETAIL_IN_PLACE Closure body) {
  run_gpu_thread<Cooperative>(launch, body);
}

// AMD's second number counts waves, and means something else.
template <class Closure, bool Cooperative, int Threads, int Blocks>
__global__ void __launch_bounds__(Threads, PAR_DETAIL_AMD ? 1 : Blocks)
    bounded_kernel(const PAR_DETAIL_IN_PLACE gpu_grid launch, const PAR_DETAIL_IN_PLACE Closure body) {
  run_gpu_thread<Cooperative>(launch, body);
}
#endif

/// `Threads` is 0 without launch bounds.
template <class Closure, bool Cooperative, int Threads, int Blocks>
PAR_DETAIL_PER_MODULE kernel_code compile_kernel() {
  static site memory;
  kernel_code code{
      make_body_type<Closure, type_list<thread>, 0>(memory), nullptr, nullptr, nullptr, Cooperative, Threads};
  if constexpr (Closure::runs_on_host) {
    code.run_thread = &host_kernel<Closure, Cooperative>::run_thread;
    if constexpr (!Cooperative) code.sweep = &host_kernel<Closure, false>::sweep;
  }
#if PAR_DETAIL_GPU_COMPILER
  if constexpr (Threads == 0) {
    code.gpu_kernel = reinterpret_cast<const void*>(&block_kernel<Closure, Cooperative>);
  } else {
    code.gpu_kernel = reinterpret_cast<const void*>(&bounded_kernel<Closure, Cooperative, Threads, Blocks>);
  }
#endif
  return code;
}

template <bool Cooperative, int Threads, int Blocks>
struct kernel_launcher {
  grid shape;
  bool by_count;

  template <class Closure>
  void operator()(const Closure& closure) const {
    const kernel_code& code = once([] { return compile_kernel<Closure, Cooperative, Threads, Blocks>(); });
    launch_kernel({&code.body, &closure, location_of(shape)}, code, shape, by_count);
  }
};

// Every thread of a kernel's grid would need its own, however many there are.
PAR_DETAIL_RULE(kernel_has_no_scratch, "par: a kernel takes no scratch; use a std::array, or the block's shared memory")

/// A kernel with its grid, waiting for its arguments.
template <class Body, class Launcher>
struct [[nodiscard("a kernel runs once it has its arguments: write kernel[{blocks, threads}](...)")]] kernel_call {
  Body body;
  Launcher launcher;

  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    if constexpr (kernel_has_no_scratch<!(is_scratch<std::remove_cvref_t<Arguments>> || ...)>() &&
                  check_body<Body, type_list<thread>, passed_as<std::remove_reference_t<Arguments>>...>()) {
      with_closure(location_of(launcher.shape), launcher, body, arguments...);
    }
  }
};

template <class Body, class Launcher>
class basic_kernel {
 public:
  explicit basic_kernel(const Body& body) : body_(body) {}

  /// `kernel[{blocks, threads}](arguments...)` calls `body(thread, arguments...)` in every thread.
  kernel_call<Body, Launcher> operator[](const grid& shape) const { return {body_, {shape, false}}; }

  /// `kernel.for_all(n)(arguments...)` picks a grid along x with at least `n` threads. A cooperative kernel gets no
  /// more blocks than can run at once.
  template <integer Count, integer Bytes = int>
  kernel_call<Body, Launcher> for_all(Count count, Bytes shared_bytes = 0,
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
template <class Body, int Threads = 0, int Blocks = 0>
class kernel : public detail::basic_kernel<Body, detail::kernel_launcher<false, Threads, Blocks>> {
 public:
  explicit kernel(Body body) : kernel::basic_kernel(body) {}
  kernel(Body body, launch_bounds<Threads, Blocks> /*promise*/) : kernel(body) {}
};

/// A kernel whose blocks all run at once, so that its body may call sync_grid().
template <class Body, int Threads = 0, int Blocks = 0>
class cooperative_kernel : public detail::basic_kernel<Body, detail::kernel_launcher<true, Threads, Blocks>> {
 public:
  explicit cooperative_kernel(Body body) : cooperative_kernel::basic_kernel(body) {}
  cooperative_kernel(Body body, launch_bounds<Threads, Blocks> /*promise*/) : cooperative_kernel(body) {}
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
