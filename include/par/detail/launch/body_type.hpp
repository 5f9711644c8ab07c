// Gathers the code that each kind of launch needs for its closure.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/body_probe.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/object_kernel.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/launch/task.hpp>

#if PAR_DETAIL_GPU_COMPILER
#include <par/detail/device/vendor.hpp>
#endif

#include <utility>

namespace par::detail {
inline namespace PAR_DETAIL_COMPILER {

#if PAR_DETAIL_GPU_COMPILER
#if PAR_DETAIL_DEVICE_PASS && defined(__NVCC__)
/// nvcc takes a call of the host's allocator for something that cannot happen, and silently drops all that leads to it.
/// Local memory that is used after the body shows whether the body can end.
template <class Closure, class... Leading>
__device__ PAR_DETAIL_INLINE void mark_end_of_body(const char* anything, type_list<Leading...>) {
  // A team's inner loops then compile to one call each.
  declare_wide_kernel<false, true, probe_kind::whole_body>();
  static_cast<void>(reinterpret_cast<const Closure*>(anything)->on_device(unknown<Leading>(anything)...));
  [[maybe_unused]] volatile char marker[end_marker_bytes];
  marker[*anything & (end_marker_bytes - 1)] = 0;
  *const_cast<char*>(anything) = marker[anything[1] & (end_marker_bytes - 1)];
}
#endif

/// `never` is null at run time, which the compiler cannot know.
template <class Closure, class Leading, int Rank>
__global__ void write_signature([[maybe_unused]] signature* out, [[maybe_unused]] const char* never) {
#if PAR_DETAIL_DEVICE_PASS
  // Only the addresses of the closure's parts are used.
  *out = signature_of<Closure, Leading>(*reinterpret_cast<const Closure*>(out), std::make_index_sequence<Rank>{});
  out->module = module_identity();
#if defined(__NVCC__)
  if (never != nullptr) mark_end_of_body<Closure>(never, Leading{});
#endif
#endif
}
#endif

/// For a body that is called with the `Leading` types, of which the last `Rank` are indices.
template <class Closure, class Leading, int Rank>
body_type make_body_type(site& memory) {
  body_type body{closure_type_of<Closure>(), &memory, nullptr, nullptr, nullptr};
  if constexpr (Closure::runs_on_host) {
    body.host_signature = [](const void* closure) {
      return signature_of<Closure, Leading>(*static_cast<const Closure*>(closure), std::make_index_sequence<Rank>{});
    };
  }
  if constexpr (has_stages<Closure>) {
    body.stage_count = Closure::stage_count;
    body.has_growth = Closure::has_growth;
    body.request_stages = [](void* closure, stage_request* each) {
      static_cast<Closure*>(closure)->request_stages(each);
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  body.toolchain = &this_toolchain;
  body.signature_kernel = reinterpret_cast<const void*>(&write_signature<Closure, Leading, Rank>);
  if constexpr (has_objects<Closure>)
    body.object_kernel = reinterpret_cast<const void*>(&store_or_check_image<image_part>);
#endif
#if defined(__NVCC__)
  if constexpr (is_probed<Closure>) body.probe_kernel = reinterpret_cast<const void*>(&probe_body<Closure, Leading>);
#endif
  return body;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
