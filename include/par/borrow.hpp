// Views of memory that the caller owns.
#pragma once

#include <par/detail/memory/outside_memory.hpp>
#include <par/space.hpp>
#include <par/view.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

namespace par {
namespace detail {

// g++ 11 cannot deduce a span inside a template's constraints.
template <class Values>
using span_for = std::span<std::remove_reference_t<decltype(*std::ranges::data(std::declval<Values&>()))>>;

/// Contiguous host memory: a vector, a span, a std::array, a string.
template <class Values>
concept host_memory = !any_handle<Values> && requires(Values& values) { span_for<Values>(values); };

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

template <class T>
concept count_or_shape = integer<T> || std::same_as<T, ndrange<T::rank()>>;

}  // namespace detail

/// A row-major view of `shape` elements at `start`. Leave that memory alone while the view lives.
/// It holds the results after synchronize() or flush(), or once the last handle is gone.
template <class T, detail::count_or_shape Shape>
[[nodiscard]] auto borrow(T* start, const Shape& shape) {
  return detail::borrow_packed(start, ndrange(shape), detail::side::host);
}

/// The items of the first axis start `row_pitch_bytes` apart. The bytes between them are neither read nor written.
template <class T, int Rank, detail::integer Bytes>
[[nodiscard]] view<T, Rank> borrow(T* start, const ndrange<Rank>& shape, Bytes row_pitch_bytes) {
  return detail::borrow_pitched(start, shape, detail::to_index(row_pitch_bytes), detail::side::host);
}

template <detail::host_memory Values>
[[nodiscard]] auto borrow(Values&& values) {
  static_assert(std::is_lvalue_reference_v<Values> || detail::is_span<std::remove_cvref_t<Values>>,
                "par: a temporary would be gone before its view; write par::array(values) to copy it");
  if constexpr (detail::any_vector<Values>) {
    return view(values);
  } else {
    const detail::span_for<Values> elements(values);
    return par::borrow(elements.data(), elements.size());
  }
}

/// A view of memory on the current device, ordered after the work that the current stream holds.
/// flush() waits for the loops that use it, and so does the end of the last handle.
template <class T, detail::count_or_shape Shape>
[[nodiscard]] auto borrow_device(T* start, const Shape& shape) {
  return detail::borrow_packed(start, ndrange(shape), detail::side::device);
}

template <class T, int Rank, detail::integer Bytes>
[[nodiscard]] view<T, Rank> borrow_device(T* start, const ndrange<Rank>& shape, Bytes row_pitch_bytes) {
  return detail::borrow_pitched(start, shape, detail::to_index(row_pitch_bytes), detail::side::device);
}

namespace detail {

template <class Values>
concept handle_or_host_memory = any_handle<Values> || host_memory<Values>;

/// Its elements stay where a loop leaves them.
template <class Values>
concept self_managed = any_handle<Values> || any_vector<Values>;

template <class Values>
struct elements_of : std::type_identity<span_for<Values>> {};
template <any_handle Values>
struct elements_of<Values> : std::remove_cvref<Values> {};
/// The type of the elements, without `const`.
template <class Values>
using value_of = typename elements_of<Values>::type::value_type;

template <handle_or_host_memory Values>
auto as_handle(Values& values) {
  if constexpr (any_handle<Values>) {
    return values;
  } else {
    if (!any_vector<Values> && is_recording()) refuse_vector_in_recording();
    return par::borrow(values);
  }
}

/// Calls `use` with a handle for each. Host memory holds the results afterwards.
template <class Use, class... Values>
void with_handles(const Use& use, Values&... values) {
  [&](const auto&... handles) {
    use(handles...);
    ((self_managed<Values> ? void() : handles.flush()), ...);
  }(detail::as_handle(values)...);
}

}  // namespace detail
}  // namespace par
