// A kernel that shows which words of a large closure its body can use, and whether it can change an object's image. A
// launch then leaves the other arrays where they are.
//
// The probe never runs the body. It passes each word through an `asm` that notes the word as a side effect, but is not
// volatile, so that the compiler drops the `asm` if it can prove that nothing needs the word. The body is inside a
// loop, because a compiler does not sink an instruction into one. The host checks that by a word that is always used.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/task.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace par::detail {

/// The host clears it.
struct probe_answer {
  static constexpr std::size_t words = largest_rebuilt_closure / word_bytes;
  /// Two more notes follow those of the words.
  static constexpr std::size_t body_ends = words, object_changes = words + 1;

  unsigned char notes[words + 2];
  /// It stays false, which the compiler cannot know.
  bool runs_body;
  word_set probed;
};

/// A smaller closure has too few arrays for a probe to pay for its compiling.
template <class Closure>
concept is_probed = can_be_rebuilt<Closure> && (Closure::has_rooms || (sizeof(Closure) > 512 && !has_objects<Closure>));

#if defined(__NVCC__) && PAR_DETAIL_DEVICE_PASS
template <std::size_t Note>
__device__ PAR_DETAIL_INLINE std::uint64_t noted(probe_answer* answer) {
  std::uint64_t word;
  asm("{ st.u8 [%1 + %2], 1; mov.u64 %0, 0; }" : "=l"(word) : "l"(answer), "n"(Note));
  return word;
}

/// The compiler sees that a word is unchanged only if it was stored in halves, since a body may read those.
struct word_halves {
  __device__ PAR_DETAIL_INLINE explicit word_halves(std::uint64_t word)
      : low(static_cast<std::uint32_t>(word)), high(static_cast<std::uint32_t>(word >> 32)) {}
  __device__ PAR_DETAIL_INLINE bool differs_from(const word_halves& other) const {
    return (low != other.low) | (high != other.high);
  }

  std::uint32_t low, high;
};

/// Each call gives another value. If two indices were known to be equal, the compiler would drop what uses unequal
/// ones.
template <class T>
__device__ PAR_DETAIL_INLINE const T& unknown(const char* never) {
  asm volatile("" : "+l"(never));
  return *reinterpret_cast<const T*>(never);
}

template <class Closure, probe_kind Kind, class... Leading, std::size_t... Words>
__device__ PAR_DETAIL_INLINE void run_probe(probe_answer* answer, const char* never, type_list<Leading...>,
                                            std::index_sequence<Words...>) {
  declare_wide_kernel<false, true, Kind>();
  const std::uint64_t before[] = {noted<Words>(answer)...};
  const std::uint64_t end = noted<probe_answer::body_ends>(answer),
                      change = noted<probe_answer::object_changes>(answer);
  const volatile bool& goes_on = answer->runs_body;
  do {
    if (!goes_on) continue;
    alignas(alignof(Closure) > word_bytes ? alignof(Closure) : word_bytes)
        word_halves after[] = {word_halves(before[Words])...};
    const auto call = [&]() -> decltype(auto) {
      return reinterpret_cast<const Closure*>(after)->template call_on_device<true>(unknown<Leading>(never)...);
    };
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
    } else {
      const auto& result = call();
      lanes::publish(&result);
    }
    use_in_probe(end);
    if constexpr (has_objects<Closure>) {
      if ((after[Words].differs_from(word_halves(before[Words])) | ...)) use_in_probe(change);
    }
  } while (goes_on);
}
#endif

#if defined(__NVCC__)
inline namespace PAR_DETAIL_COMPILER {

/// `never` is null.
template <class Closure, class Leading, probe_kind Kind = probe_kind::whole_body>
__global__ void probe_body([[maybe_unused]] probe_answer* answer, [[maybe_unused]] const char* never) {
#if PAR_DETAIL_DEVICE_PASS
  // Only the addresses of the closure's parts are used.
  answer->probed = reinterpret_cast<const Closure*>(answer)->words_for_body();
  run_probe<Closure, Kind>(answer, never, Leading{}, words_of<Closure>{});
#endif
}

}  // namespace PAR_DETAIL_COMPILER
#endif

}  // namespace par::detail
