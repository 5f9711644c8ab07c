// A reduction's code for the CPU and the simulator. Values are stored by one function and combined by another,
// so both loops vectorise, and no compiler fuses the body's last multiplication into an addition.
#pragma once

#include <par/config.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/reductions/reduction_closure.hpp>

#include <cstring>
#include <new>
#include <type_traits>

namespace par::detail {

/// A loop's closure that stores each value of a reduction after the one before. `Held` may be a reference.
template <class Held>
struct storing_closure {
  using value_type = typename std::remove_cvref_t<Held>::value_type;
  Held body;
  mutable value_type* next;

  PAR_DETAIL_PASSES_ON ~storing_closure() = default;
  PAR_DETAIL_PASSES_ON storing_closure copy_in_line() const {
    if constexpr (std::is_reference_v<Held>) {
      return *this;
    } else {
      return {body.copy_in_line(), next};
    }
  }

  template <class... Indices>
  PAR_DETAIL_PASSES_ON void on_host(const Indices&... indices) const {
    ::new (static_cast<void*>(next++)) value_type(body.value_on_host(indices...));
  }
};

template <class Held, class Leading>
struct parameters_of<storing_closure<Held>, Leading> : parameters_of<std::remove_cvref_t<Held>, Leading> {};

template <class Closure, int Rank>
struct host_reduction {
  using value_type = typename Closure::value_type;

  static void run_positions(const void* closure, const index_space& space, index_t begin, index_t end, index_t& failed,
                            void* values) {
    // A loop makes its handles cheap by copying them, so it has to be given the closure itself.
    using storing =
        storing_closure<std::conditional_t<std::is_nothrow_copy_constructible_v<Closure>, Closure, const Closure&>>;
    const storing store{*static_cast<const Closure*>(closure), static_cast<value_type*>(values)};
    host_loop<storing, Rank>::run_positions(&store, space, begin, end, failed);
  }

  static void run_index(const void* closure, const index_t* index, void* value) {
    using storing = storing_closure<const Closure&>;
    const storing store{*static_cast<const Closure*>(closure), static_cast<value_type*>(value)};
    host_loop<storing, Rank>::run_index(&store, index);
  }

  static void fold(const void* closure, void* values, index_t count) {
    auto* level = static_cast<value_type*>(values);
    for (; count > 1; count = (count + 1) / 2) {
      pair_up(*static_cast<const Closure*>(closure), level, level + count, count);
      level += count;
    }
    std::memmove(values, level, sizeof(value_type));
  }

  static void fold_rows(const void* closure, void* values, index_t count, index_t width) {
    auto* const rows = static_cast<value_type*>(values);
    for (index_t half = 1; half < count; half *= 2) {
      for (index_t left = 0; left + half < count; left += 2 * half) {
        join_rows(*static_cast<const Closure*>(closure), rows + left * width, rows + (left + half) * width, width);
      }
    }
  }

 private:
  static void join_rows(const Closure& closure, value_type* __restrict left, const value_type* __restrict right,
                        index_t width) {
    for (index_t k = 0; k < width; ++k) left[k] = closure.combine_on_host(left[k], right[k]);
  }

  static void pair_up(const Closure& closure, const value_type* __restrict from, value_type* __restrict to,
                      index_t count) {
    for (index_t pair = 0; pair < count / 2; ++pair) {
      ::new (static_cast<void*>(to + pair)) value_type(closure.combine_on_host(from[2 * pair], from[2 * pair + 1]));
    }
    if (count % 2 != 0) ::new (static_cast<void*>(to + count / 2)) value_type(from[count - 1]);
  }
};

}  // namespace par::detail
