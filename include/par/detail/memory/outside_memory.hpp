// Views of memory that par did not allocate: what borrow, map_file and the bridges have in common.
#pragma once

#include <par/detail/base/rule.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/space.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace par::detail {

enum class side : std::uint8_t { host, device };

/// Keeps the memory's owner alive until par has finished with it.
using keeper = std::shared_ptr<const void>;

/// A counted reference to the element at `first`. Host memory that is already borrowed joins that allocation.
reference borrow_memory(const void* first, const layout& shape, side where, keeper owner);
/// The same for a packed `shape` whose rows are `pitch` bytes apart. It sets the first stride.
reference borrow_rows(const void* first, layout& shape, index_t pitch, side where, keeper owner);

/// Host memory that a call lends to its body.
struct loan {
  const void* start = nullptr;
  std::size_t bytes = 0;
  bool writable = false;
  reference lent;
  /// False for an argument of another kind.
  bool is_lent = false;
};

/// Borrows each loan's memory. Loans that overlap share an allocation. With `lasting`, later borrows join it.
void open_loans(loan* loans, std::size_t count, bool lasting = false);
/// A recording would outlive the vector.
void refuse_vector_in_recording();
/// Brings the results back.
void flush_loans(const loan* loans, std::size_t count);
void close_loans(loan* loans, std::size_t count) noexcept;

template <class T, int Rank>
geometry<Rank, true> packed_geometry(const ndrange<Rank>& shape) {
  checked_bytes(erase_rank(shape), sizeof(T));
  geometry<Rank, true> packed;
  index_t stride = 1;
  for (int axis = Rank - 1; axis >= 0; stride *= shape[axis--]) {
    packed.extent.on[axis] = shape[axis];
    packed.strides.on[axis] = stride;
  }
  return packed;
}

template <class T, int Rank>
layout layout_for(const geometry<Rank, true>& shape) {
  return layout_of(view<T, Rank>(reference{}, shape));
}

template <class T, int Rank>
view<T, Rank> borrow_strided(T* first, const geometry<Rank, true>& shape, side where, keeper owner = {}) {
  return {adopt_t{}, borrow_memory(first, layout_for<T>(shape), where, std::move(owner)), shape};
}

template <class T, int Rank>
view<T, Rank> borrow_packed(T* first, const ndrange<Rank>& shape, side where) {
  return detail::borrow_strided(first, packed_geometry<T>(shape), where);
}

PAR_DETAIL_RULE(pitch_has_rows, "par: a row pitch needs rows; give the shape as par::ndrange(height, width)")

template <class T, int Rank>
view<T, Rank> borrow_pitched(T* first, const ndrange<Rank>& shape, index_t pitch, side where, keeper owner = {}) {
  pitch_has_rows<(Rank > 1)>();
  geometry<Rank, true> window = packed_geometry<T>(shape);
  layout rows = layout_for<T>(window);
  const reference start = borrow_rows(first, rows, pitch, where, std::move(owner));
  window.strides.on[0] = rows.stride[0];
  return {adopt_t{}, start, window};
}

/// The first element in host memory, which is made current. Unlike data(), it takes a view with gaps.
template <class T, int Rank>
T* host_address(const view<T, Rank>& values) {
  return values.empty() ? nullptr : std::addressof(*values.begin());
}

/// The same on the current device.
template <class T, int Rank>
T* device_address(const view<T, Rank>& values) {
  return reinterpret_cast<T*>(expose(reference_of(values), !std::is_const_v<T>));
}

}  // namespace par::detail
