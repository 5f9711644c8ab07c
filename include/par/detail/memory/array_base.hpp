// The members that array and view have in common.
#pragma once

#include <par/assert.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/memory/handle.hpp>
#include <par/detail/memory/strided_iterator.hpp>
#include <par/space.hpp>

#include <array>
#include <concepts>
#include <new>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace par {

template <class T, int Rank = 1>
class array;
template <class T, int Rank = 1>
class view;
template <class T>
class vector;

namespace detail {

// Members that launch a loop take this as a template argument, so that each compiler links its own.
inline namespace PAR_DETAIL_COMPILER {
struct array_loops;
}

template <class T, int Rank, bool Strided>
class array_base : public handle<T, Rank, Strided> {
  using base = handle<T, Rank, Strided>;
  using location = std::source_location;

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using iterator = std::conditional_t<Strided, strided_iterator<T, Rank>, T*>;
  using base::base;

  // Shape

  PAR_FN static constexpr int rank() { return Rank; }

  PAR_FN PAR_DETAIL_INLINE index_t size() const {
    index_t product = 1;
    for (const index_t count : this->shape_.extent.on) product *= count;
    return product;
  }
  PAR_FN bool empty() const { return size() == 0; }

  PAR_FN PAR_DETAIL_INLINE index_t extent(int axis) const {
    PAR_DETAIL_REQUIRE(axis >= 0 && axis < Rank, refuse_axis(axis, Rank));
    return this->shape_.extent.on[axis];
  }

  /// In elements.
  PAR_FN index_t stride(int axis) const {
    PAR_DETAIL_REQUIRE(axis >= 0 && axis < Rank, refuse_axis(axis, Rank));
    return this->shape_.stride(axis);
  }

  PAR_FN ndrange<Rank> shape() const { return shape_from(std::make_integer_sequence<int, Rank>{}); }

  /// True when the elements lie in row-major order with no gaps.
  PAR_FN bool is_contiguous() const {
    if (!Strided || empty()) return true;
    index_t packed = 1;
    for (int axis = Rank - 1; axis >= 0; packed *= extent(axis--)) {
      if (extent(axis) > 1 && stride(axis) != packed) return false;
    }
    return true;
  }

  // Elements. On the host these make the whole array current there.

  template <integer Index>
  PAR_FN PAR_DETAIL_INLINE T& operator[](Index i) const
    requires(Rank == 1)
  {
    return this->element_at({{static_cast<index_t>(i)}});
  }
  /// For `u[y][x]`. The row is `const`, so that `u[y] = v[y]`, which would copy no element, does not compile.
  template <integer Index>
  PAR_FN PAR_DETAIL_INLINE const view<T, Rank == 1 ? 1 : Rank - 1> operator[](Index y) const
    requires(Rank > 1)
  {
    return row(static_cast<index_t>(y));
  }

  template <integer... Indices>
  PAR_FN PAR_DETAIL_INLINE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "par: give one index for each of the array's axes");
    return this->element_at({{static_cast<index_t>(indices)...}});
  }

  PAR_FN T* data() const {
    PAR_DETAIL_REQUIRE(is_contiguous(), refuse_strided(this->to_, this->describe(), "data()"));
    return this->first_element();
  }

  PAR_FN iterator begin() const {
    if constexpr (Strided) {
      return {this->first_element(), this->shape_, is_contiguous(), 0};
    } else {
      return this->first_element();
    }
  }
  PAR_FN iterator end() const { return begin() + size(); }

  // Elements, moved one at a time. These check their indices and leave the array where it is.

  template <integer... Indices>
  PAR_FN value_type get(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "par: give one index for each of the array's axes");
#if !PAR_DETAIL_DEVICE_PASS
    const reference at = checked_element({{static_cast<index_t>(indices)...}});
    if (this->is_unbound()) {
      alignas(T) std::byte bytes[sizeof(T)];
      read_bytes(at, bytes, sizeof(T));
      return *std::launder(reinterpret_cast<const value_type*>(bytes));
    }
#endif
    return (*this)(indices...);
  }

  PAR_FN void set(index_t i, const value_type& value) const { store(value, i); }
  PAR_FN void set(index_t y, index_t x, const value_type& value) const { store(value, y, x); }
  PAR_FN void set(index_t z, index_t y, index_t x, const value_type& value) const { store(value, z, y, x); }
  PAR_FN void set(index_t w, index_t z, index_t y, index_t x, const value_type& value) const {
    store(value, w, z, y, x);
  }

  // Windows. Each shares the elements, and keeps them alive.

  /// Every `step`th item of the first axis, from `first` up to but without `last`.
  PAR_FN PAR_DETAIL_INLINE view<T, Rank> slice(index_t first, index_t last, index_t step = 1) const {
    PAR_DETAIL_REQUIRE(first >= 0 && first <= last && last <= extent(0) && step > 0,
                       refuse_slice(this->to_, this->describe(), first, last, step));
    if constexpr (PAR_DETAIL_DEVICE_PASS && checks_bounds) {
      PAR_ASSERT(first >= 0 && first <= last && last <= extent(0) && step > 0, "slice() is out of bounds");
    }
    geometry<Rank, true> window = strided_geometry_of(*this);
    window.extent.on[0] = first == last ? 0 : (last - first - 1) / step + 1;
    if (window.extent.on[0] > 1) window.strides.on[0] *= step;
    return {this->window_at(first * stride(0)), window};
  }

  /// The indices of one range along each axis.
  template <std::same_as<range>... Ranges>
  PAR_FN PAR_DETAIL_INLINE view<T, Rank> slice(const range& first, const Ranges&... others) const {
    static_assert(1 + sizeof...(Ranges) == Rank, "par: give slice() one range for each of the array's axes");
    const range axes[] = {first, others...};
    geometry<Rank, true> window = strided_geometry_of(*this);
    index_t start = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      const range& along = axes[axis];
      [[maybe_unused]] const auto has = [&](index_t at) { return at >= 0 && at < extent(axis); };
      [[maybe_unused]] const bool fits =
          along.size() == 0 ? along.first() == along.last() : has(along.first()) && has(along[along.size() - 1]);
      PAR_DETAIL_REQUIRE(fits, refuse_slice(this->to_, this->describe(), axis, along));
      if constexpr (PAR_DETAIL_DEVICE_PASS && checks_bounds) PAR_ASSERT(fits, "slice() is out of bounds");
      if (along.size() > 0) start += along.first() * stride(axis);
      window.extent.on[axis] = along.size();
      if (along.size() > 1) window.strides.on[axis] *= along.step();
    }
    return {this->window_at(start), window};
  }

  /// One item of the first axis.
  PAR_FN PAR_DETAIL_INLINE auto row(index_t y) const { return without_axis<0>(y); }
  /// One item of the last axis.
  PAR_FN PAR_DETAIL_INLINE auto column(index_t x) const { return without_axis<Rank - 1>(x); }

  /// The axes in reverse order.
  PAR_FN view<T, Rank> transposed() const {
    geometry<Rank, true> window;
    for (int axis = 0; axis < Rank; ++axis) {
      window.extent.on[axis] = extent(Rank - 1 - axis);
      window.strides.on[axis] = stride(Rank - 1 - axis);
    }
    return {this->window_at(0), window};
  }

  template <int NewRank>
  PAR_FN view<T, NewRank> reshape(const ndrange<NewRank>& wanted) const {
    PAR_DETAIL_REQUIRE(is_contiguous(), refuse_strided(this->to_, this->describe(), "reshape() or flat()"));
    PAR_DETAIL_REQUIRE(erase_rank(wanted).size() == size(),
                       refuse_reshape(this->to_, this->describe(), erase_rank(wanted)));
    geometry<NewRank, true> window;
    index_t packed = 1;
    for (int axis = NewRank - 1; axis >= 0; packed *= wanted[axis--]) {
      window.extent.on[axis] = wanted[axis];
      window.strides.on[axis] = packed;
    }
    return {this->window_at(0), window};
  }

  template <integer... Extents>
  PAR_FN view<T, sizeof...(Extents)> reshape(Extents... extents) const {
    return reshape(ndrange<sizeof...(Extents)>(extents...));
  }

  PAR_FN view<T, 1> flat() const { return reshape(size()); }

  // The whole array, from the host

  template <class Loops = array_loops>
  void fill(const value_type& value, location where = PAR_DETAIL_HERE) const {
    static_assert(!std::is_const_v<T>, "par: a read-only array cannot be filled");
    Loops::fill(*this, value, where);
  }

  /// A new array with the same values.
  template <class Loops = array_loops>
  [[nodiscard]] array<value_type, Rank> clone(location where = PAR_DETAIL_HERE) const {
    return Loops::clone(*this, where);
  }

  /// The values in row-major order.
  template <class Loops = array_loops>
  [[nodiscard]] std::vector<value_type> to_vector(location where = PAR_DETAIL_HERE) const {
    return Loops::to_vector(*this, where);
  }

  /// Moves the array to the current device, ahead of the loop that needs it.
  void prefetch() const { detail::prefetch(this->to_); }
  /// Brings the values to the host: for borrowed memory, to its owner.
  void flush() const { detail::flush(this->to_); }
  /// The elements on the current device, for work that you queue on current_stream().native(). The address stays
  /// put, but ask again after the host or another stream has used the array: the call is what makes it current.
  T* device_data() const {
    if (!is_contiguous()) refuse_strided(this->to_, this->describe(), "device_data()");
    return reinterpret_cast<T*>(detail::expose(this->to_, !std::is_const_v<T>));
  }
  std::string name() const { return name_of(this->to_); }

  PAR_FN PAR_DETAIL_INLINE friend geometry<Rank, true> strided_geometry_of(const array_base& of) {
    return of.with_strides(std::make_integer_sequence<int, Rank>{});
  }

 private:
  template <int... Axes>
  PAR_FN ndrange<Rank> shape_from(std::integer_sequence<int, Axes...>) const {
    return ndrange<Rank>(this->shape_.extent.on[Axes]...);
  }

  // Not a loop, which would still be inside a body's loop when g++ decides whether to vectorise that.
  template <int... Axes>
  PAR_FN PAR_DETAIL_INLINE geometry<Rank, true> with_strides(std::integer_sequence<int, Axes...>) const {
    return {{{this->shape_.extent.on[Axes]...}}, {{this->shape_.stride(Axes)...}}};
  }

  template <int Dropped>
  PAR_FN PAR_DETAIL_INLINE auto without_axis(index_t at) const {
    static_assert(Rank > 1, "par: row() and column() need two axes or more; write a[i]");
    if constexpr (!PAR_DETAIL_DEVICE_PASS || checks_bounds) {
      if (!this->check_index(Dropped, at)) return view<T, Rank - 1>();
    }
    geometry<Rank - 1, true> window;
    for (int axis = 0; axis < Rank - 1; ++axis) {
      window.extent.on[axis] = extent(axis < Dropped ? axis : axis + 1);
      window.strides.on[axis] = stride(axis < Dropped ? axis : axis + 1);
    }
    return view<T, Rank - 1>(this->window_at(at * stride(Dropped)), window);
  }

  reference checked_element(const per_axis<Rank>& index) const {
    index_t element = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      this->check_index(axis, index.on[axis]);
      element += index.on[axis] * stride(axis);
    }
    return this->window_at(element);
  }

  template <class... Indices>
  PAR_FN void store(const value_type& value, Indices... indices) const {
    static_assert(!std::is_const_v<T>, "par: a read-only array cannot be set");
    static_assert(sizeof...(Indices) == Rank, "par: give one index for each of the array's axes, then the value");
#if !PAR_DETAIL_DEVICE_PASS
    const reference at = checked_element({{indices...}});
    if (this->is_unbound()) return write_bytes(at, &value, sizeof(T));
#endif
    (*this)(indices...) = value;
  }
};

template <class T>
inline constexpr bool is_par_vector = false;
template <class T>
inline constexpr bool is_par_vector<vector<T>> = true;

template <class T>
concept any_vector = is_par_vector<std::remove_cvref_t<T>>;

/// `From` elements can be seen as `To` elements: the same type, or with const added.
template <class From, class To>
concept viewable_as = std::same_as<From, To> || std::same_as<const From, To>;

}  // namespace detail
}  // namespace par
