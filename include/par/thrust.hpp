// Any Thrust algorithm on par's arrays: on the GPU under nvcc or HIP, and on one host thread under a plain compiler.
#pragma once

#include <par/detail/algorithms/native.hpp>
#include <par/par.hpp>

#if !PAR_DETAIL_GPU_COMPILER && !defined(THRUST_DEVICE_SYSTEM)
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#endif
#include <thrust/execution_policy.h>
#if PAR_DETAIL_GPU_COMPILER
#include <par/detail/algorithms/thrust_policy.hpp>
#endif

#include <cstddef>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>

namespace par {

/// An array's elements where the algorithm runs. It lasts as long as the call that gave it.
template <class T>
class thrust_range {
 public:
  thrust_range(T* first, index_t size) : first_(first), size_(size) {}

  PAR_FN T* begin() const { return first_; }
  PAR_FN T* end() const { return first_ + size_; }
  PAR_FN index_t size() const { return size_; }

 private:
  T* first_;
  index_t size_;
};

namespace detail {
inline namespace PAR_DETAIL_COMPILER {

#if PAR_DETAIL_GPU_COMPILER
using thrust_place = gpu_access;

template <class T>
thrust_range<T> range_for(const view<T>& bound) {
  return {gpu_address(bound), bound.size()};
}
#else
using thrust_place = host_team;

inline auto policy_for(const host_team& /*team*/) { return thrust::host; }

template <class T>
thrust_range<T> range_for(const view<T>& bound) {
  return {bound.data(), bound.size()};
}
#endif

/// It holds the caller's code by address, which may then capture whatever it likes.
template <class Call>
struct thrust_step {
  const Call* call;

  template <class... Elements>
  void operator()(const thrust_place& place, const view<Elements>&... arrays) const {
#if PAR_DETAIL_GPU_COMPILER
    const launch_tag tag = place.tag();
    place.check(PAR_DETAIL_RUNTIME(MemcpyToSymbolAsync)(static_cast<const void*>(&tag_of_foreign_kernels), &tag,
                                                        sizeof tag, 0, PAR_DETAIL_RUNTIME(MemcpyHostToDevice),
                                                        stream_of(place)));
#endif
    (*call)(policy_for(place), range_for(arrays)...);
  }
};

template <class Call, class... Elements>
void run_thrust(const Call& call, const view<Elements>&... arrays) {
  // Under nvcc, Thrust's host code would call a __device__ lambda, which silently does nothing.
  if (PAR_DETAIL_GPU_COMPILER && !current_device().is_gpu()) {
    throw no_device(
        "par: with_thrust in a file that a GPU's compiler built runs only on a GPU, but the current device is " +
        current_device().id() + ". For the CPU, build with -DPAR_BACKEND=cpu");
  }
  using closure_type = closure<thrust_step<Call>, view<Elements>...>;
  const closure_type whole{{arrays}..., {&call}};
  const native_code& code = compile_native<closure_type, !PAR_DETAIL_GPU_COMPILER>();
  launch_native_now({&code.body, &whole, std::source_location::current()}, code);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// The execution policy to give Thrust. On a GPU it uses par's stream and memory pool.
using thrust_policy = decltype(detail::policy_for(std::declval<const detail::thrust_place&>()));

/// Makes the arrays current on the device, and returns `call(policy, ranges...)`, with a thrust_range for each.
template <class Call, detail::any_handle... Arrays>
auto with_thrust(const Call& call, const Arrays&... arrays) {
  using result_type =
      std::invoke_result_t<const Call&, const thrust_policy&, thrust_range<typename Arrays::element_type>...>;
  if constexpr (std::is_void_v<result_type>) {
    detail::run_thrust(call, arrays.flat()...);
  } else {
    std::optional<std::decay_t<result_type>> result;
    detail::run_thrust([&](const auto&... all) { result.emplace(call(all...)); }, arrays.flat()...);
    return *std::move(result);
  }
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
