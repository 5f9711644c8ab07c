// Runs a user's call of Thrust as one of par's algorithms.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/without_cuda_half.hpp>
#include <par/detail/device/report.hpp>
#include <par/device.hpp>
#include <par/error.hpp>
#include <par/view.hpp>

#if !PAR_DETAIL_GPU_COMPILER && !defined(THRUST_DEVICE_SYSTEM)
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#endif
#include <thrust/execution_policy.h>
#if PAR_DETAIL_GPU_COMPILER
#include <par/detail/algorithms/thrust_policy.hpp>
#endif

#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>

namespace par {

template <class T>
class thrust_range;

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
void run_thrust(const std::source_location& where, const Call& call, const view<Elements>&... arrays) {
  // Under nvcc, Thrust's host code would call a __device__ lambda, which silently does nothing.
  if (PAR_DETAIL_GPU_COMPILER && !definite_device().is_gpu()) {
    throw no_device(
        "par: with_thrust in a file that a GPU's compiler built runs only on a GPU, but the current device is " +
        current_device().id() + ". For the CPU, build with -DPAR_BACKEND=cpu");
  }
  using closure_type = closure<thrust_step<Call>, view<Elements>...>;
  const closure_type whole{{arrays}..., {&call}};
  const native_code& code = compile_native<closure_type, !PAR_DETAIL_GPU_COMPILER>();
  launch_native_now({&code.body, &whole, where}, code);
}

/// Returns what the call does.
template <class Call, class... Elements>
auto call_thrust(const std::source_location& where, const Call& call, const view<Elements>&... arrays) {
  using result_type = decltype(call(policy_for(std::declval<const thrust_place&>()), range_for(arrays)...));
  if constexpr (std::is_void_v<result_type>) {
    run_thrust(where, call, arrays...);
  } else {
    std::optional<std::decay_t<result_type>> result;
    run_thrust(where, [&](const auto&... all) { result.emplace(call(all...)); }, arrays...);
    return *std::move(result);
  }
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

/// Only the host follows its pointer.
template <class Call>
inline constexpr bool pointer_free<detail::thrust_step<Call>> = true;

}  // namespace par
