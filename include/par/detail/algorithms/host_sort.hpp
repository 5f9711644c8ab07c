// Stable sorts on the CPU and the simulator.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/view.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace par::detail {

/// `size` positions in even parts, one for each thread that they can keep busy.
class even_parts {
 public:
  even_parts(const host_team& team, index_t size)
      : size_(size), count_(std::clamp<index_t>(size / shortest, 1, team.threads())) {}

  index_t count() const { return count_; }
  /// Where a part starts. Parts past the last are empty.
  index_t edge(index_t part) const { return part >= count_ ? size_ : size_ / count_ * part; }

 private:
  static constexpr index_t shortest = 8192;
  index_t size_, count_;
};

/// Items, and as much room to move them to.
template <class T>
struct two_buffers {
  T* from;
  T* to;

  void move(index_t source, index_t target) const { to[target] = from[source]; }
  void flip() { std::swap(from, to); }
};

template <>
struct two_buffers<nothing> {
  void move(index_t /*source*/, index_t /*target*/) const {}
  void flip() {}
};

template <class T>
two_buffers<T> buffers_of(const view<T>& items, const view<T>& spare) {
  return {items.data(), spare.data()};
}
inline two_buffers<nothing> buffers_of(nothing /*items*/, nothing /*spare*/) { return {}; }

template <class Key, class Value>
void copy_across(const host_team& team, const even_parts& parts, two_buffers<Key> keys, two_buffers<Value> values) {
  team.in_parallel(parts.count(), [&](index_t part) {
    for (index_t i = parts.edge(part), end = parts.edge(part + 1); i < end; ++i) {
      keys.move(i, i);
      values.move(i, i);
    }
  });
}

template <class Key, class Value>
void radix_sort(const host_team& team, index_t size, two_buffers<Key> keys, two_buffers<Value> values) {
  using digit_counts = std::array<index_t, 256>;
  const even_parts parts(team, size);
  const Key* const home = keys.from;
  std::vector<digit_counts> places(static_cast<std::size_t>(parts.count()));
  for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
    const auto digit_at = [from = keys.from, shift](index_t i) { return sort_rank(from[i]) >> shift & 255U; };
    team.in_parallel(parts.count(), [&](index_t part) {
      digit_counts counts{};
      for (index_t i = parts.edge(part), end = parts.edge(part + 1); i < end; ++i) ++counts[digit_at(i)];
      places[part] = counts;
    });
    index_t next = 0;
    bool all_alike = false;
    for (std::size_t digit = 0; digit < 256; ++digit) {
      const index_t first = next;
      for (digit_counts& part : places) next += std::exchange(part[digit], next);
      all_alike |= next - first == size;
    }
    if (all_alike) continue;
    team.in_parallel(parts.count(), [&, keys, values](index_t part) {
      digit_counts place = places[part];
      for (index_t i = parts.edge(part), end = parts.edge(part + 1); i < end; ++i) {
        const index_t target = place[digit_at(i)]++;
        keys.move(i, target);
        values.move(i, target);
      }
    });
    keys.flip();
    values.flip();
  }
  if (keys.from != home) copy_across(team, parts, keys, values);
}

/// How many of the first `taken` items of a stable merge come from `left`.
template <class T, class Less>
index_t merge_split(const T* left, const T* right, const T* end, index_t taken, const Less& less) {
  index_t low = std::max<index_t>(taken - (end - right), 0), high = std::min<index_t>(taken, right - left);
  while (low < high) {
    const index_t middle = (low + high) / 2;
    if (less(right[taken - middle - 1], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

template <class T, class Less>
void merge_sort(const host_team& team, index_t size, two_buffers<T> items, const Less& less) {
  const even_parts parts(team, size);
  const T* const home = items.from;
  team.in_parallel(parts.count(), [&](index_t part) {
    std::stable_sort(items.from + parts.edge(part), items.from + parts.edge(part + 1), less);
  });
  // Each thread writes its own part of a merge, so all stay busy down to the last one.
  for (index_t width = 1; width < parts.count(); width *= 2, items.flip()) {
    team.in_parallel(parts.count(), [&](index_t part) {
      const index_t pair = part / (2 * width) * (2 * width), start = parts.edge(pair);
      const T *left = items.from + start, *right = items.from + parts.edge(pair + width);
      const T* end = items.from + parts.edge(pair + 2 * width);
      const index_t first = parts.edge(part) - start, last = parts.edge(part + 1) - start;
      const index_t from = merge_split(left, right, end, first, less);
      // The clamp keeps an inconsistent comparison inside the array.
      const index_t to = std::clamp(merge_split(left, right, end, last, less), from, from + last - first);
      std::merge(left + from, left + to, right + first - from, right + last - to, items.to + start + first, less);
    });
  }
  if (items.from != home) copy_across(team, parts, items, two_buffers<nothing>{});
}

template <class Key, class Values, class Less>
void sort_on(const host_team& team, const view<Key>& keys, const view<Key>& spare_keys, const Values& values,
             const Values& spare_values, const Less& less) {
  const index_t size = keys.size();
  const two_buffers<Key> by = buffers_of(keys, spare_keys);
  if constexpr (radix_sortable<Key, Less>) {
    radix_sort(team, size, by, buffers_of(values, spare_values));
  } else if constexpr (std::is_same_v<Values, nothing>) {
    merge_sort(team, size, by, [&](const Key& a, const Key& b) -> bool { return less(a, b); });
  } else {
    using pair = std::pair<Key, typename Values::value_type>;
    auto* const carried = values.data();
    std::vector<pair> pairs;
    pairs.reserve(static_cast<std::size_t>(size));
    for (index_t i = 0; i < size; ++i) pairs.emplace_back(by.from[i], carried[i]);
    std::vector<pair> spare = pairs;
    merge_sort(team, size, two_buffers<pair>{pairs.data(), spare.data()},
               [&](const pair& a, const pair& b) -> bool { return less(a.first, b.first); });
    for (index_t i = 0; i < size; ++i) {
      by.from[i] = pairs[i].first;
      carried[i] = pairs[i].second;
    }
  }
}

}  // namespace par::detail
