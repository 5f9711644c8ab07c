// The sets of indices that a loop runs over.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/base/refuse.hpp>

#include <concepts>
#include <cstdint>
#include <source_location>
#include <type_traits>

namespace par {
namespace detail {

/// An integer, or an enumerator that converts to one.
template <class T>
concept integer = std::integral<T> || (std::is_enum_v<T> && std::is_convertible_v<T, index_t>);

template <integer Integer>
PAR_FN constexpr index_t to_index(Integer value) {
  if constexpr (std::is_unsigned_v<Integer> && sizeof(Integer) >= sizeof(index_t)) {
    PAR_DETAIL_REQUIRE(value <= static_cast<Integer>(INT64_MAX), refuse_unsigned(value));
  }
  return static_cast<index_t>(value);
}

}  // namespace detail

/// `first`, `first + step`, ... up to but without `last`, as Python's range.
class range {
 public:
  constexpr range() = default;

  template <detail::integer Count>
  PAR_FN constexpr explicit range(Count count) : last_(detail::to_index(count)), size_(last_ > 0 ? last_ : 0) {}

  template <detail::integer First, detail::integer Last, detail::integer Step = int>
  PAR_FN constexpr range(First first, Last last, Step step = 1)
      : first_(detail::to_index(first)), last_(detail::to_index(last)), step_(detail::to_index(step)) {
    PAR_DETAIL_REQUIRE(step_ != 0, detail::refuse_range(first_, last_, step_));
    const bool upward = step_ > 0;
    if (upward ? first_ >= last_ : first_ <= last_) return;
    // Unsigned, because the distance between two indices may not fit in one.
    const auto from = static_cast<std::uint64_t>(first_), to = static_cast<std::uint64_t>(last_);
    const auto stride = static_cast<std::uint64_t>(step_);
    const std::uint64_t steps = upward ? (to - from - 1) / stride : (from - to - 1) / (0 - stride);
    PAR_DETAIL_REQUIRE(steps < INT64_MAX, detail::refuse_range(first_, last_, step_));
    size_ = static_cast<index_t>(steps) + 1;
  }

  PAR_FN constexpr index_t first() const { return first_; }
  PAR_FN constexpr index_t last() const { return last_; }
  PAR_FN constexpr index_t step() const { return step_; }
  PAR_FN constexpr index_t size() const { return size_; }

  /// The index at `position`, counted from 0.
  PAR_FN constexpr index_t operator[](index_t position) const {
    const auto distance = static_cast<std::uint64_t>(position) * static_cast<std::uint64_t>(step_);
    return static_cast<index_t>(static_cast<std::uint64_t>(first_) + distance);
  }

  friend constexpr bool operator==(const range&, const range&) = default;

 private:
  index_t first_ = 0, last_ = 0, step_ = 1, size_ = 0;
};

namespace detail {

template <class T>
concept axis = integer<T> || std::same_as<T, range>;

/// A space of any rank, as the library sees it. Positions count its indices from 0, last axis fastest.
struct index_space {
  int rank = 1;
  range axes[max_rank];

  /// The number of indices. Throws if that does not fit in an index_t.
  index_t size() const;
  /// The same, with `size` indices of one axis, from its position `first`.
  index_space part(int axis, index_t first, index_t size) const;
  void index_at(index_t position, index_t* index) const;
};

}  // namespace detail

/// Every combination of `Rank` axes, each a count or a range. It is also the shape of an array.
template <int Rank>
class ndrange {
  static_assert(Rank >= 1 && Rank <= max_rank, "par: a space has 1 to 4 axes");

 public:
  constexpr ndrange() = default;

  template <detail::axis... Axes>
    requires(sizeof...(Axes) == Rank)
  PAR_FN constexpr explicit(Rank == 1) ndrange(Axes... axes) : axes_{range(axes)...} {}

  PAR_FN static constexpr int rank() { return Rank; }

  PAR_FN constexpr const range& axis(int number) const {
    PAR_DETAIL_REQUIRE(number >= 0 && number < Rank, detail::refuse_axis(number, Rank));
    return axes_[number];
  }

  /// The number of indices along one axis.
  PAR_FN constexpr index_t extent(int number) const { return axis(number).size(); }
  PAR_FN constexpr index_t operator[](int number) const { return extent(number); }

  friend constexpr bool operator==(const ndrange&, const ndrange&) = default;

 private:
  range axes_[Rank];
};

template <class... Axes>
PAR_DETAIL_HOST_TWIN ndrange(Axes...) -> ndrange<sizeof...(Axes)>;
template <int Rank>
PAR_DETAIL_HOST_TWIN ndrange(ndrange<Rank>) -> ndrange<Rank>;

namespace detail {

template <int Rank>
index_space erase_rank(const ndrange<Rank>& indices) {
  index_space erased{Rank, {}};
  for (int axis = 0; axis < Rank; ++axis) erased.axes[axis] = indices.axis(axis);
  return erased;
}

/// A loop's indices, and the line that named them.
template <int Rank>
struct space {
  template <axis Axis>
    requires(Rank == 1)
  space(Axis only, std::source_location caller = PAR_DETAIL_HERE) : indices{1, {range(only)}}, where(caller) {}

  space(const ndrange<Rank>& all, std::source_location caller = PAR_DETAIL_HERE)
      : indices(erase_rank(all)), where(caller) {}

  index_space indices;
  std::source_location where;
};

}  // namespace detail
}  // namespace par
