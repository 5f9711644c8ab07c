// A reduction's code for the CPU and the simulator. Values are stored by one loop and combined by another, so both
// vectorise, and no compiler fuses the body's last multiplication into an addition.
#pragma once

#include <par/config.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/reductions/reduction_closure.hpp>

#include <cstring>
#include <new>
#include <type_traits>

namespace par::detail {

template <class Closure, class T>
PAR_DETAIL_PASSES_ON void pair_up(const Closure& closure, const T* __restrict from, T* __restrict to, index_t pairs) {
  for (index_t pair = 0; pair < pairs; ++pair) {
    ::new (static_cast<void*>(to + pair)) T(closure.combine_on_host(from[2 * pair], from[2 * pair + 1]));
  }
}

/// Numbers are condensed as soon as a block of them is complete, while the next block's loads are under way.
template <class T>
inline constexpr index_t condensed_block = std::is_arithmetic_v<T> && sizeof(T) >= 4 ? 512 / sizeof(T) : 0;
inline constexpr index_t values_in_node = 8;

/// Replaces the start of a block with its nodes.
template <class Closure, class T>
PAR_DETAIL_PASSES_ON void condense(const Closure& closure, T* values) {
  constexpr index_t block = condensed_block<T>;
#if defined(__GNUC__) && !defined(__NVCC__)
  // Doubles are paired within each half of a vector first, which g++ does not find by itself.
  if constexpr (std::is_same_v<T, double> && std::is_same_v<decltype(closure.operation.body), add>) {
    using four [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;
    four* const all = reinterpret_cast<four*>(values);
    for (index_t group = 0; group < block / values_in_node / 4; ++group) {
      four halves[2];
      for (int half = 0; half < 2; ++half) {
        const four* const from = all + 8 * group + half;
        const four a = from[0], b = from[2], c = from[4], d = from[6];
        const four ab = four{a[0], b[0], a[2], b[2]} + four{a[1], b[1], a[3], b[3]};
        const four cd = four{c[0], d[0], c[2], d[2]} + four{c[1], d[1], c[3], d[3]};
        halves[half] = four{ab[0], ab[1], cd[0], cd[1]} + four{ab[2], ab[3], cd[2], cd[3]};
      }
      all[group] = halves[0] + halves[1];
    }
    return;
  }
#endif
  T halves[block / 2], quarters[block / 4];
  pair_up(closure, values, halves, block / 2);
  pair_up(closure, halves, quarters, block / 4);
  pair_up(closure, quarters, values, block / values_in_node);
}

/// A loop's closure that stores each value of a reduction after the one before. `Held` may be a reference.
template <class Held>
struct storing_closure {
  using value_type = typename std::remove_cvref_t<Held>::value_type;
  static constexpr index_t block = condensed_block<value_type>;
  Held body;
  mutable value_type* next;
  /// The values that complete a block.
  mutable index_t missing = INT64_MAX;

  PAR_DETAIL_PASSES_ON ~storing_closure() = default;
  PAR_DETAIL_PASSES_ON storing_closure copy_in_line() const {
    if constexpr (std::is_reference_v<Held>) {
      return *this;
    } else {
      return {body.copy_in_line(), next, missing};
    }
  }

  template <class... Indices>
  PAR_DETAIL_PASSES_ON void on_host(const Indices&... indices) const {
    ::new (static_cast<void*>(next++)) value_type(body.value_on_host(indices...));
  }

  PAR_DETAIL_INLINE index_t next_block(index_t most) const {
    const index_t count = most < missing ? most : missing;
    missing -= count;
    return count;
  }

  PAR_DETAIL_PASSES_ON void end_block() const
    requires(block > 0)
  {
    if (missing > 0) return;
    next -= block;
    keep_rounded(*reinterpret_cast<value_type(*)[block]>(next), 0);
    condense(body, next);
    next += block / values_in_node;
    missing = block;
  }
};

template <class Held, class Leading>
struct parameters_of<storing_closure<Held>, Leading> : parameters_of<std::remove_cvref_t<Held>, Leading> {};

template <class Closure, int Rank>
struct host_reduction {
  using value_type = typename Closure::value_type;

  static index_t run_positions(const void* closure, const index_space& space, index_t begin, index_t end,
                               index_t& failed, void* values, bool may_condense) {
    using storing = storing_closure<held_for_copying<Closure>>;
    constexpr index_t block = storing::block;
    const bool condenses = may_condense && block > 0 && end - begin >= block;
    const storing store{*static_cast<const Closure*>(closure), static_cast<value_type*>(values),
                        condenses ? block : INT64_MAX};
    host_loop<storing, Rank>::run_positions(&store, space, begin, end, failed);
    if constexpr (block > 0) {
      if (condenses) {
        // The rest has no right half up to the height of a block, so its root can stand among the blocks' nodes.
        const index_t nodes = (end - begin) / block * (block / values_in_node), rest = (end - begin) % block;
        if (rest > 0) fold(closure, static_cast<value_type*>(values) + nodes, rest);
        return nodes + (rest > 0 ? 1 : 0);
      }
    }
    return end - begin;
  }

  static void run_index(const void* closure, const index_t* index, void* value) {
    using storing = storing_closure<const Closure&>;
    const storing store{*static_cast<const Closure*>(closure), static_cast<value_type*>(value)};
    host_loop<storing, Rank>::run_index(&store, index);
  }

  static void store(const void* erased, index_t first, index_t count, const void* roots) {
    const auto& closure = *static_cast<const Closure*>(erased);
    for (index_t k = 0; k < count; ++k) {
      roots != nullptr ? closure.operation.store(closure, first + k, static_cast<const value_type*>(roots)[k])
                       : closure.operation.store_empty(first + k);
    }
  }

  static void fold(const void* closure, void* values, index_t count) {
    auto* level = static_cast<value_type*>(values);
    for (; count > 1; count = (count + 1) / 2) {
      pair_up(*static_cast<const Closure*>(closure), level, level + count, count / 2);
      if (count % 2 != 0) ::new (static_cast<void*>(level + count + count / 2)) value_type(level[count - 1]);
      level += count;
    }
    std::memmove(values, level, sizeof(value_type));
  }

  static void fold_rows(const void* closure, void* values, index_t count, index_t width) {
    auto* const rows = static_cast<value_type*>(values);
    with_wide_vectors([&] {
      index_t half = 1;
      // Two levels at once store a third as much.
      for (; count % (4 * half) == 0; half *= 4) {
        for (index_t left = 0; left < count; left += 4 * half) {
          join_four(*static_cast<const Closure*>(closure), rows + left * width, rows + (left + half) * width,
                    half * width, width);
        }
      }
      for (; half < count; half *= 2) {
        for (index_t left = 0; left + half < count; left += 2 * half) {
          join_rows(*static_cast<const Closure*>(closure), rows + left * width, rows + (left + half) * width, width);
        }
      }
    });
  }

 private:
  static void join_four(const Closure& closure, value_type* __restrict first, const value_type* __restrict rest,
                        index_t apart, index_t width) {
    for (index_t k = 0; k < width; ++k) {
      first[k] = closure.combine_on_host(closure.combine_on_host(first[k], rest[k]),
                                         closure.combine_on_host(rest[apart + k], rest[2 * apart + k]));
    }
  }

  static void join_rows(const Closure& closure, value_type* __restrict left, const value_type* __restrict right,
                        index_t width) {
    for (index_t k = 0; k < width; ++k) left[k] = closure.combine_on_host(left[k], right[k]);
  }
};

}  // namespace par::detail
