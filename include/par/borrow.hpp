// Views of memory that the caller owns.
#pragma once

#include <par/detail/storage.hpp>
#include <par/space.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace par {
namespace detail {

/// A counted reference to the caller's memory. Memory that is already borrowed joins that allocation.
reference borrow_memory(const void* start, const index_space& shape, std::size_t element_size, bool writable);

template <class Values>
using span_for = decltype(std::span(std::declval<Values&>()));

/// Contiguous host memory: a vector, a span, a std::array, a string.
template <class Values>
concept host_memory = !any_handle<Values> && requires { typename span_for<Values>; };

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

}  // namespace detail

/// A row-major view of `shape` elements at `start`. Leave that memory alone while the view lives.
/// It holds the results after flush(), or once the last handle is gone.
template <class T, int Rank>
[[nodiscard]] view<T, Rank> borrow(T* start, const ndrange<Rank>& shape) {
  const auto memory = detail::borrow_memory(start, detail::erase_rank(shape), sizeof(T), !std::is_const_v<T>);
  detail::geometry<Rank, true> packed;
  index_t stride = 1;
  for (int axis = Rank - 1; axis >= 0; stride *= shape[axis--]) {
    packed.extent.on[axis] = shape[axis];
    packed.strides.on[axis] = stride;
  }
  return {detail::adopt_t{}, memory, packed};
}

template <class T, detail::integer Count>
[[nodiscard]] view<T> borrow(T* start, Count count) {
  return par::borrow(start, ndrange<1>(count));
}

template <detail::host_memory Values>
[[nodiscard]] auto borrow(Values&& values) {
  static_assert(std::is_lvalue_reference_v<Values> || detail::is_span<std::remove_cvref_t<Values>>,
                "par: a temporary would be gone before its view; write par::array(values) to copy it");
  const std::span memory(values);
  return par::borrow(memory.data(), memory.size());
}

}  // namespace par
