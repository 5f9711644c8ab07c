// A list as plain values, and how a body adds a segment to one that grows. See growth.hpp.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/instructions.hpp>
#include <par/detail/launch/growth.hpp>
#include <par/detail/reductions/atomic_steps.hpp>

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace par::detail {

struct raw_list {
  std::byte* items = nullptr;
  index_t* pushed = nullptr;
  /// A power of two, if the list grows.
  index_t capacity = 0;
  /// Null unless it grows.
  list_segments* segments = nullptr;
  segment_requests* requests = nullptr;
};

/// For a bound closure.
inline raw_list as_raw(const growing_list& list, std::byte* items, void* pushed) {
  return {items, static_cast<index_t*>(pushed), list.capacity, list.segments, list.requests};
}

PAR_FN PAR_DETAIL_INLINE int segment_of(index_t place) {
#if PAR_DETAIL_DEVICE_PASS
  return 63 - __clzll(place);
#else
  return 63 - std::countl_zero(static_cast<std::uint64_t>(place));
#endif
}

/// The first place past the list's first block, or the segment, that has `place`.
PAR_FN PAR_DETAIL_INLINE index_t end_of_segment(const raw_list& list, index_t place) {
  return place < list.capacity ? list.capacity : index_t{2} << segment_of(place);
}

#if PAR_DETAIL_DEVICE_PASS
/// It gives up after some seconds, so that a host that cannot answer does not hang the GPU.
__device__ PAR_DETAIL_INLINE void await_segment(list_segments& list, volatile segment_requests& host, int number) {
  constexpr long long most_cycles = 1LL << 33;
  for (const long long start = clock64(); load_relaxed(list.addresses[number]) == 0; instruction::pause(2000)) {
    if (clock64() - start > most_cycles) {
      host.has_timed_out = 1;
      atomicCAS(&list.addresses[number], 0ULL, list_segments::refused);
    } else if (load_relaxed(list.is_asking) == 0 && atomicExch(&list.is_asking, 1U) == 0) {
      host.asked[number] = 1;
      const unsigned long long answer = host.answers[number];
      atomicCAS(&list.addresses[number], 0ULL, host.has_timed_out != 0 ? list_segments::refused : answer);
      atomicExch(&list.is_asking, 0U);
    }
  }
}
#endif

/// For a list that grows: returns once the place's segment exists, or has been refused.
PAR_FN PAR_DETAIL_INLINE void grow_to(const raw_list& list, index_t place) {
  if (place < list.capacity) return;
  const int number = segment_of(place);
#if PAR_DETAIL_DEVICE_PASS
  await_segment(*list.segments, *list.requests, number);
#else
  if (std::atomic_ref(list.segments->addresses[number]) == 0) add_segment(*list.segments, number);
#endif
}

/// The room for the item at a place that the list has grown to. Null if memory has ended.
template <class T>
PAR_FN PAR_DETAIL_INLINE T* room_at(const raw_list& list, index_t place) {
  if (place < list.capacity) return reinterpret_cast<T*>(list.items) + place;
  const int number = segment_of(place);
  const unsigned long long address = load_relaxed(list.segments->addresses[number]);
  if (address == list_segments::refused) return nullptr;
  return reinterpret_cast<T*>(address) + (place - (index_t{1} << number));
}

/// Once nothing appends to a list that grows: whether it holds all that was pushed.
PAR_FN PAR_DETAIL_INLINE bool is_whole(const raw_list& list) {
  for (index_t place = list.capacity; place < *list.pushed; place *= 2) {
    if (list.segments->addresses[segment_of(place)] == list_segments::refused) return false;
  }
  return true;
}

}  // namespace par::detail
