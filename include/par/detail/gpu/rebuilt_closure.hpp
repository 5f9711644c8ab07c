// The fast path: a closure that reaches its kernel as restrict words. The host and the device both read this.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/launch/task.hpp>

#include <cstdint>

namespace par::detail {

/// What a launch has shown about a closure's memory. Each allows the kernels of those before it.
enum class proof : std::uint8_t {
  none,
  /// No two handles overlap, nothing else is a pointer, and the objects' images are in the closure.
  independent,
  /// And every handle's rows are contiguous and aligned, and every stage that can use shared memory has some.
  regular
};

#if PAR_DETAIL_GPU_COMPILER
#if PAR_DETAIL_CLANG_GPU
/// A body may read these words as numbers, as from a captured array. Without may_alias, clang drops their stores.
using any_word [[gnu::may_alias]] = char*;
#else
using any_word = char*;
#endif

/// A closure put together from a kernel's restrict parameters. The compiler then knows that its arrays do
/// not overlap, and with `Wide` that they are regular, so it can merge and reorder their loads.
template <class Closure, bool Wide, bool HasTeams, class... Words>
struct rebuilt_closure {
  __device__ PAR_DETAIL_INLINE explicit rebuilt_closure(Words*... each) : words{each...} {
#if PAR_DETAIL_DEVICE_PASS
    declare_wide_kernel<Wide, HasTeams>();
    if constexpr (Wide) in_order{(assume_regular(each), 0)...};
    // A launch takes such a kernel only with the images in the closure, so this spares it the code for other places.
    if constexpr (requires { requires Closure::has_rooms; }) {
      get().for_each_object([](const auto& object) { object.link.image = nullptr; });
    }
#endif
  }

  __device__ PAR_DETAIL_INLINE const Closure& get() const { return *reinterpret_cast<const Closure*>(words); }

  __device__ PAR_DETAIL_INLINE static void assume_regular([[maybe_unused]] const char* word) {
#if PAR_DETAIL_DEVICE_PASS
    const bool regular = reinterpret_cast<std::uintptr_t>(word) != irregular;
    __builtin_assume(regular);
#endif
  }

  alignas(alignof(Closure) > word_bytes ? alignof(Closure) : word_bytes) any_word words[sizeof...(Words)];
};
#endif

}  // namespace par::detail
