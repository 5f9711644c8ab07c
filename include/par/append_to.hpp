// `append_to` for a vector, which needs no capacity.
#pragma once

#include <par/append_buffer.hpp>
#include <par/detail/counters/vector_appender.hpp>
#include <par/vector.hpp>

#include <vector>

namespace par {

/// An argument that arrives as an `appender<T>`. When the call returns, the items follow the vector's own, in no order.
template <element T, class Allocator>
  requires(!std::is_same_v<T, bool>)
[[nodiscard]] detail::appended_vector<std::vector<T, Allocator>> append_to(std::vector<T, Allocator>& values) {
  return {values};
}

template <element T>
[[nodiscard]] detail::appended_vector<vector<T>> append_to(vector<T>& values) {
  return {values};
}

}  // namespace par
