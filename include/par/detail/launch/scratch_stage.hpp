// The stage of `scratch`: private memory for each thread or team, which its indices use one after the other.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>

namespace par {
class team;
}

namespace par::detail {

/// The view has the count, and on the simulator an owner. The elements lie in `memory`.
template <class T, bool Cleared>
struct scratch_argument : view<T> {
  explicit scratch_argument(index_t count) : view<T>(reference{}, {{{count}}, {{1}}}) {}
  control** owner() { return &this->to_.owner; }

  stage_memory memory;
};

template <class T>
struct clear_element {
  view<T> elements;

  PAR_FN PAR_DETAIL_INLINE void operator()(index_t k) const {
    if constexpr (std::is_default_constructible_v<T>) {
      new (&elements[k]) T();
    } else {
      memset(static_cast<void*>(&elements[k]), 0, sizeof(T));
    }
  }
};

template <class T, bool Cleared>
struct scratch_stage : basic_stage {
  using argument = scratch_argument<T, Cleared>;
  static constexpr bool has_private_memory = true;

  static stage_request request(argument& of) {
    stage_request wanted{&of.memory, bytes_for(of), of.owner()};
    // Shared memory is ten times faster for small scratch, and at this size still leaves room for enough blocks.
    wanted.shared_bytes_each = alignof(T) <= 16 ? 128 : 0;
    wanted.host_bytes = bytes_for(of) < short_bytes ? short_bytes : 0;
    return wanted;
  }

  /// If the body's `first` parameter is a team, the members clear the elements together.
  template <class First, class... Others>
  PAR_FN PAR_DETAIL_PASSES_ON static view<T> begin_index(const argument& of, [[maybe_unused]] const First& first,
                                                         const Others&... /*others*/) {
#if PAR_DETAIL_DEVICE_PASS
    const reference own{static_cast<std::byte*>(of.memory.start), reinterpret_cast<control*>(irregular)};
#else
    const reference own{of.memory.host_buffer(), reference_of(of).owner};
#endif
    const clear_element<T> clear{view<T>(own, {{{of.size()}}, {{1}}})};
    if constexpr (Cleared && std::is_same_v<First, team>) {
      first.for_each(of.size(), clear);
    } else if constexpr (Cleared) {
#if !PAR_DETAIL_DEVICE_PASS
      // A loop would become a call of memset, whose masked store stalls the body's first load.
      if (std::is_arithmetic_v<T> && own.owner == nullptr && of.size() <= index_t{short_bytes / sizeof(T)}) {
        return memset(own.data, 0, short_bytes), clear.elements;
      }
#endif
      for (index_t k = 0; k < of.size(); ++k) clear(k);
    }
    return clear.elements;
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void open(argument& own, unsigned owner) {
    stage_memory& memory = own.memory;
    const auto each = static_cast<unsigned>(bytes_for(own));
    memory.start = memory.shared_bytes > 0
                       ? shared_at<unsigned char>(memory.shared_offset + owner % (memory.shared_bytes / each) * each)
                       : static_cast<unsigned char*>(memory.start) + owner * bytes_for(own);
  }
#endif

 private:
  /// A CPU thread's buffer has this many bytes at least.
  static constexpr std::size_t short_bytes = 64;

  /// An odd number of words, so that neighbouring threads' scratch starts in different banks of shared memory.
  PAR_FN PAR_DETAIL_INLINE static std::size_t bytes_for(const argument& of) {
    constexpr std::size_t word = alignof(T) > 4 ? alignof(T) : 4;
    return ((static_cast<std::size_t>(of.size()) * sizeof(T) + word - 1) / word | 1) * word;
  }
};

template <class T, bool Cleared>
struct passing<scratch_argument<T, Cleared>> {
  using stage = scratch_stage<T, Cleared>;
};

}  // namespace par::detail
