// par's own stable sort: order each run, then merge pairs of sorted parts. No comparison can lead it out of bounds.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/own_pass.hpp>

#include <type_traits>
#include <utility>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

struct by_sort_rank {
  template <class Key>
  PAR_FN bool operator()(Key a, Key b) const {
    return sort_rank(a) < sort_rank(b);
  }
};

/// The comparison that gives the order of par::sort.
template <class Key, class Less>
auto order_for([[maybe_unused]] const Less& less) {
  if constexpr (radix_sortable<Key, Less>) {
    return by_sort_rank{};
  } else {
    return returning<bool, Less>{less};
  }
}

template <class Key, class Value>
struct sort_items {
  Key* keys;
  Value* values;

  __device__ void take(index_t position, const sort_items& from, index_t source) const {
    keys[position] = from.keys[source];
    if constexpr (!std::is_same_v<Value, nothing>) values[position] = from.values[source];
  }
};

template <class Key, class Value, class Less>
struct order_runs {
  sort_items<Key, Value> from, to;
  Less less;

  __device__ void operator()(index_t first, index_t end) const {
    for (index_t item = first; item < end; ++item) {
      const Key key = from.keys[item];
      index_t place = first;
      for (index_t other = first; other < item; ++other) place += less(key, from.keys[other]) ? 0 : 1;
      for (index_t other = item + 1; other < end; ++other) place += less(from.keys[other], key) ? 1 : 0;
      to.take(place, from, item);
    }
  }
};

/// Each thread makes one run of the merge of two parts of `width` items.
template <class Key, class Value, class Less>
struct merge_runs {
  sort_items<Key, Value> from, to;
  index_t size, width;
  Less less;

  __device__ void operator()(index_t first, index_t end) const {
    const index_t start = first & ~(2 * width - 1), earlier = first - start;
    const index_t middle = start + width < size ? start + width : size;
    const index_t stop = middle + width < size ? middle + width : size;
    // How many of the earlier items come from the left part.
    index_t low = earlier > stop - middle ? earlier - (stop - middle) : 0;
    for (index_t high = earlier < middle - start ? earlier : middle - start; low < high;) {
      const index_t guess = (low + high) / 2;
      if (less(from.keys[middle + earlier - guess - 1], from.keys[start + guess])) {
        high = guess;
      } else {
        low = guess + 1;
      }
    }
    index_t left = start + low, right = middle + earlier - low;
    for (index_t place = first; place < end; ++place) {
      const bool takes_right = left == middle || (right < stop && less(from.keys[right], from.keys[left]));
      to.take(place, from, takes_right ? right++ : left++);
    }
  }
};

/// A spare that is null comes from the pool.
template <class Key, class Value, class Less>
void own_sort(const gpu_access& gpu, index_t size, Key* keys, Key* spare_keys, Value* values, Value* spare_values,
              const Less& less) {
  const gpu_scratch key_room(gpu, spare_keys == nullptr ? size * sizeof(Key) : 0);
  const gpu_scratch value_room(gpu, spare_values == nullptr && values != nullptr ? size * sizeof(Value) : 0);
  sort_items<Key, Value> from{keys, values};
  sort_items<Key, Value> to{spare_keys != nullptr ? spare_keys : key_room.get<Key>(),
                            spare_values != nullptr ? spare_values : value_room.get<Value>()};
  // Both sides hold real items, so that a comparison sees nothing else after a thread has failed.
  copy_on(gpu, to.keys, keys, size);
  copy_on(gpu, to.values, values, size);
  // The side to start from is the one that makes the last pass end at home.
  bool starts_at_home = false;
  for (index_t width = run_length; width < size; width *= 2) starts_at_home = !starts_at_home;
  if (!starts_at_home) std::swap(from, to);

  start_pass(gpu, size, order_runs<Key, Value, Less>{from, to, less});
  for (index_t width = run_length; width < size; width *= 2) {
    std::swap(from, to);
    start_pass(gpu, size, merge_runs<Key, Value, Less>{from, to, size, width, less});
  }
}

}  // namespace par::detail
#endif
