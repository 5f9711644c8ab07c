// Arrays that move between the host and the device by themselves.
#pragma once

#include <par/detail/memory/array_base.hpp>
#include <par/memory.hpp>
#include <par/view.hpp>

#include <concepts>
#include <initializer_list>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace par {

/// A row-major array, whose elements start as `T{}`. It is a handle: copies share the elements.
template <class T, int Rank>
class array : public detail::array_base<T, Rank, false> {
  using base = detail::array_base<T, Rank, false>;

 public:
  using typename base::value_type;

  array() = default;

  template <detail::integer... Extents>
    requires(sizeof...(Extents) == Rank)
  explicit array(Extents... extents) : array(ndrange<Rank>(extents...)) {}

  explicit array(const ndrange<Rank>& shape, memory kind = memory::automatic)
      : array(shape, detail::contents::zero, kind) {
    if constexpr (std::is_default_constructible_v<value_type> &&
                  !std::is_trivially_default_constructible_v<value_type>) {
      // Its padding stays zero, so that a struct whose members all start as zeros needs no filling.
      alignas(T) std::byte element[sizeof(T)] = {};
      detail::initialise(this->to_, new (element) value_type(), sizeof(T));
    } else if (detail::is_recording()) {
      detail::initialise(this->to_, nullptr, sizeof(T));
    }
  }

  template <detail::integer Count>
    requires(Rank == 1)
  array(Count count, memory kind) : array(ndrange<Rank>(count), kind) {}

  template <detail::integer Height, detail::integer Width>
    requires(Rank == 2)
  array(Height height, Width width, memory kind) : array(ndrange<Rank>(height, width), kind) {}

  template <detail::integer Depth, detail::integer Height, detail::integer Width>
    requires(Rank == 3)
  array(Depth depth, Height height, Width width, memory kind) : array(ndrange<Rank>(depth, height, width), kind) {}

  template <detail::integer Count, detail::integer Depth, detail::integer Height, detail::integer Width>
    requires(Rank == 4)
  array(Count count, Depth depth, Height height, Width width, memory kind)
      : array(ndrange<Rank>(count, depth, height, width), kind) {}

  array(const ndrange<Rank>& shape, detail::contents initial, memory kind)
      : base(detail::adopt_t{}, {nullptr, detail::allocate(detail::erase_rank(shape), sizeof(T), initial, kind)}, {}) {
    for (int axis = 0; axis < Rank; ++axis) this->shape_.extent.on[axis] = shape[axis];
  }

  template <class... Numbers>
    requires(sizeof...(Numbers) > 0 && (std::is_arithmetic_v<Numbers> && ...) &&
             !(sizeof...(Numbers) == Rank && (std::integral<Numbers> && ...)))
  explicit array(Numbers... /*mistake*/) {
    static_assert(sizeof...(Numbers) == 0,
                  "par: an array takes one whole number for each axis; write par::array<T, 2>(h, w) for two axes, or "
                  "par::full<T>(n, value) to fill one");
  }

  array(std::initializer_list<value_type> values)
    requires(Rank == 1)
      : array(std::span<const value_type>(values.begin(), values.size())) {}

  /// Copies a vector, a span or other contiguous values.
  template <class Values>
    requires(Rank == 1 && !detail::any_handle<Values> &&
             std::convertible_to<const Values&, std::span<const value_type>>)
  explicit array(const Values& values, memory kind = memory::automatic)
      : array(values, ndrange<1>(std::span<const value_type>(values).size()), kind) {}

  /// Copies contiguous values into rows: `array<T, 2>(vector, h, w)`.
  template <class Values>
    requires(!detail::any_handle<Values> && std::convertible_to<const Values&, std::span<const value_type>>)
  array(const Values& values, const ndrange<Rank>& shape, memory kind = memory::automatic)
      : array(shape, detail::contents::zero, kind) {
    const std::span<const value_type> source(values);
    if (std::ssize(source) != this->size()) {
      detail::refuse_copy(detail::erase_rank(ndrange(source.size())), detail::erase_rank(shape));
    }
    this->flush();  // start on the host: making an array calls no driver
    detail::write_bytes(this->to_, source.data(), source.size_bytes());
  }

  template <class Values, detail::integer... Extents>
    requires(sizeof...(Extents) == Rank && std::convertible_to<const Values&, std::span<const value_type>>)
  array(const Values& values, Extents... extents) : array(values, ndrange<Rank>(extents...)) {}

  /// Adds const.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  PAR_FN PAR_DETAIL_INLINE array(const array<U, Rank>& writable) noexcept
      : base(reference_of(writable), geometry_of(writable)) {}

  /// A handle whose use on one side never makes the other side stale.
  PAR_FN array<const T, Rank> read_only() const { return *this; }

  /// Names the array in errors and reports.
  array named(std::string_view name) const {
    detail::set_name(this->to_, name);
    return *this;
  }
};

template <class T, class Allocator>
array(const std::vector<T, Allocator>&) -> array<T>;
template <class T, class Allocator>
array(const std::vector<T, Allocator>&, memory) -> array<T>;
template <class T>
array(std::initializer_list<T>) -> array<T>;

/// An array whose values are unspecified until they are written.
template <class T, int Rank>
[[nodiscard]] array<T, Rank> empty(const ndrange<Rank>& shape, memory kind = memory::automatic) {
  return {shape, detail::contents::undefined, kind};
}

template <class T, detail::integer Count>
[[nodiscard]] array<T> empty(Count count, memory kind) {
  return par::empty<T>(ndrange<1>(count), kind);
}

template <class T, detail::integer... Extents>
[[nodiscard]] array<T, sizeof...(Extents)> empty(Extents... extents) {
  return par::empty<T>(ndrange<sizeof...(Extents)>(extents...));
}

}  // namespace par
