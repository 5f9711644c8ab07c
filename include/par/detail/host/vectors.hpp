// Host loops compiled again for wider vectors, and told that their arrays lie apart.
//
// `omp simd` and `ivdep` would say more than for_each promises: a compiler then scatters into a thread_local table as
// if no two indices met there. Restrict words say only what a launch has shown, and the compiler works out the rest.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/mode.hpp>
#include <par/detail/launch/task.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

// Tests that are hardly optimised define PAR_DETAIL_ONE_HOST_LOOP, and compile sooner.
#if defined(__GNUC__) && !defined(__NO_INLINE__) && !defined(__OPTIMIZE_SIZE__) && !PAR_DETAIL_DEVICE_PASS && \
    !defined(PAR_DETAIL_ONE_HOST_LOOP)
#define PAR_DETAIL_HOST_CLONES 1
#else
#define PAR_DETAIL_HOST_CLONES 0
#endif

// A build that may fuse multiplications has chosen its own instructions. MinGW does not align its stack for AVX.
#if PAR_DETAIL_HOST_CLONES && defined(__x86_64__) && !defined(__AVX2__) && !defined(__FMA__) && !defined(_WIN32)
#define PAR_DETAIL_WIDER_CLONES 1
#else
#define PAR_DETAIL_WIDER_CLONES 0
#endif

// AVX-512 has fused multiply-adds, which would change results. Only g++ can forbid them for one function.
#if defined(__clang__) || !PAR_DETAIL_HOST_CLONES
#define PAR_DETAIL_CLONE PAR_DETAIL_FLATTEN PAR_DETAIL_OUT_OF_LINE
#define PAR_DETAIL_AVX512_CLONE 0
#elif PAR_DETAIL_WIDER_CLONES
#define PAR_DETAIL_CLONE PAR_DETAIL_FLATTEN PAR_DETAIL_OUT_OF_LINE __attribute__((optimize("O3", "fp-contract=off")))
#define PAR_DETAIL_AVX512_CLONE 1
#else
#define PAR_DETAIL_CLONE PAR_DETAIL_FLATTEN PAR_DETAIL_OUT_OF_LINE __attribute__((optimize("O3")))
#define PAR_DETAIL_AVX512_CLONE 0
#endif

namespace par::detail {

/// What this process's loops may use, after PAR_CPU_VECTORS.
vector_set widest_vectors();

/// Calls `use(closure)` with a copy that was put together from restrict words.
template <class Closure, class Words>
struct host_clones;

template <class Closure, std::size_t... Words>
struct host_clones<Closure, std::index_sequence<Words...>> {
  template <class Use>
  static void run([[maybe_unused]] vector_set set, [[maybe_unused]] const void* closure, const Use& use) {
    [[maybe_unused]] char* words[sizeof...(Words) + 1] = {};
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
// A body that captures nothing is a byte that no one sets.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
    if constexpr (sizeof...(Words) > 0) std::memcpy(static_cast<void*>(words), closure, sizeof(Closure));
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
#if PAR_DETAIL_AVX512_CLONE
    if (set == vector_set::avx512) return with_avx512(use, words[Words]...);
#endif
#if PAR_DETAIL_WIDER_CLONES
    with_avx2(use, words[Words]...);
#else
    as_built(use, words[Words]...);
#endif
  }

 private:
  template <std::size_t>
  using word = char* __restrict;

  template <class Use>
  PAR_DETAIL_PASSES_ON static void rebuild(const Use& use, typename restrict_word<Words>::type*... each) {
    // Once they have escaped, the compiler no longer takes them to lie apart from globals and from other pointers.
    in_order{(publish(each), 0)...};
    char* const words[] = {each..., nullptr};
    alignas(Closure) std::byte copy[sizeof words];
    std::memcpy(copy, static_cast<const void*>(words), sizeof words);
    use(static_cast<const void*>(copy));
  }

  PAR_DETAIL_INLINE static void publish([[maybe_unused]] const char* word) {
#if PAR_DETAIL_HOST_CLONES
    asm volatile("" : : "g"(word));
#endif
  }

#if PAR_DETAIL_AVX512_CLONE
  template <class Use>
  PAR_DETAIL_CLONE __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq"))) static void with_avx512(
      const Use& use, word<Words>... each) {
    rebuild(use, each...);
  }
#endif
#if PAR_DETAIL_WIDER_CLONES
  template <class Use>
  PAR_DETAIL_CLONE __attribute__((target("avx2"))) static void with_avx2(const Use& use, word<Words>... each) {
    rebuild(use, each...);
  }
#else
  template <class Use>
  PAR_DETAIL_CLONE static void as_built(const Use& use, word<Words>... each) {
    rebuild(use, each...);
  }
#endif
};

/// Calls `use(closure)` in a clone, and returns true, if this thread's loop may have one. With no `Words`, the clone is
/// told nothing about the closure.
template <class Closure, class Words = words_of<Closure>, class Use>
PAR_DETAIL_INLINE bool try_clone([[maybe_unused]] vector_set set, [[maybe_unused]] const void* closure,
                                 [[maybe_unused]] const Use& use) {
  if constexpr (PAR_DETAIL_HOST_CLONES && std::is_nothrow_copy_constructible_v<Closure> && can_be_rebuilt<Closure>) {
    if (set >= (PAR_DETAIL_WIDER_CLONES ? vector_set::avx2 : vector_set::baseline)) {
      return host_clones<Closure, Words>::run(set, closure, use), true;
    }
  }
  return false;
}

/// Calls `use()` with the widest vectors that there are.
template <class Use>
PAR_DETAIL_INLINE void with_wide_vectors(const Use& use) {
#if PAR_DETAIL_WIDER_CLONES
  if (mode.vectors >= vector_set::avx2) {
    return host_clones<char, std::index_sequence<>>::run(mode.vectors, nullptr,
                                                         [&](const void* /*closure*/) PAR_DETAIL_FLATTEN { use(); });
  }
#endif
  use();
}

}  // namespace par::detail
