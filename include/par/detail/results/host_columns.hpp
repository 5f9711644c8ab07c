// Lines that lie side by side, on the CPU. One loop combines four of their rows, and so stores a quarter as much.
#pragma once

#include <par/config.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/results/lines.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace par::detail {

/// A loop's closure that stores the node of each index and the next three on its line.
template <class Closure, class OuterAxes>
struct four_rows;

template <class Closure, std::size_t... Outer>
struct four_rows<Closure, std::index_sequence<Outer...>> {
  using T = typename Closure::value_type;
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  Closure body;
  mutable T* next;
  row_steps steps;
  int* failed_row;

  PAR_DETAIL_PASSES_ON ~four_rows() = default;
  PAR_DETAIL_PASSES_ON four_rows copy_in_line() const { return {body.copy_in_line(), next, steps, failed_row}; }

  PAR_DETAIL_PASSES_ON void on_host(index_type_of<Closure, sizeof...(Outer) + 1, Outer>... outer,
                                    index_type_of<Closure, sizeof...(Outer) + 1, sizeof...(Outer)> column) const {
    int row = 0;
    const auto value = [&](int number) PAR_DETAIL_FLATTEN {
      row = number;
      return rounded(body.value_on_host(static_cast<decltype(outer)>(outer + number * steps.on[Outer])..., column));
    };
    try {
      const T a = value(0), b = value(1), c = value(2), d = value(3);
      *next++ = body.combine_on_host(body.combine_on_host(a, b), body.combine_on_host(c, d));
    } catch (...) {
      *failed_row = row;
      throw;
    }
  }

 private:
  /// As keep_rounded, but in a way that vectorises.
  PAR_DETAIL_INLINE T rounded(T value) const {
#if defined(__FMA__) || !defined(__x86_64__)
    if constexpr (std::is_floating_point_v<T>) return std::bit_cast<T>(std::bit_cast<bits>(value) ^ bits{steps.zero});
#endif
    return value;
  }
};

template <class Closure, class OuterAxes, class Leading>
struct parameters_of<four_rows<Closure, OuterAxes>, Leading> : parameters_of<Closure, Leading> {};

template <class Closure, int Rank>
bool run_four_rows(const void* closure, const index_space& firsts, const row_steps& steps, index_t begin, index_t end,
                   index_t& failed, int& failed_row, void* nodes) {
  using fused = four_rows<Closure, std::make_index_sequence<Rank - 1>>;
  const fused rows{*static_cast<const Closure*>(closure), static_cast<typename fused::T*>(nodes), steps, &failed_row};
  return host_loop<fused, Rank>::is_dense_over(&rows, firsts) &&
         host_loop<fused, Rank>::try_in_clone(&rows, firsts, begin, end, failed);
}

/// Only numbers gain, and only in a loop that vectorises.
template <class Closure, int Rank, class T = typename Closure::value_type>
concept takes_four_rows = PAR_DETAIL_HOST_CLONES == 1 && Rank > 1 && std::is_arithmetic_v<T> &&
                          (sizeof(T) == 4 || sizeof(T) == 8) && std::is_nothrow_copy_constructible_v<Closure>;

}  // namespace par::detail
