// Gathers the code that each kind of launch needs for its closure.
#pragma once

#include <par/config.hpp>
#include <par/detail/closure.hpp>
#include <par/detail/signature.hpp>
#include <par/detail/task.hpp>

#if PAR_DETAIL_GPU_COMPILER
#include <par/detail/gpu/vendor.hpp>
#endif

#include <utility>

namespace par::detail {
inline namespace PAR_DETAIL_COMPILER {

#if PAR_DETAIL_GPU_COMPILER
template <class Closure, class Leading, int Rank>
__global__ void write_signature([[maybe_unused]] signature* out) {
#if PAR_DETAIL_DEVICE_PASS
  // Only the addresses of the closure's parts are used.
  *out = signature_of<Closure, Leading>(*reinterpret_cast<const Closure*>(out), std::make_index_sequence<Rank>{});
#endif
}
#endif

/// For a body that is called with the `Leading` types, of which the first `Rank` are indices.
template <class Closure, class Leading, int Rank>
body_type make_body_type(site& memory) {
  body_type body{closure_type_of<Closure>(), &memory, nullptr, nullptr, nullptr};
  if constexpr (Closure::runs_on_host) {
    body.host_signature = [](const void* closure) {
      return signature_of<Closure, Leading>(*static_cast<const Closure*>(closure), std::make_index_sequence<Rank>{});
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  body.toolchain = &this_toolchain;
  body.signature_kernel = reinterpret_cast<const void*>(&write_signature<Closure, Leading, Rank>);
#endif
  return body;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
