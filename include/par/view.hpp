// Windows onto arrays and borrowed memory.
#pragma once

#include <par/detail/memory/array_base.hpp>

#include <string_view>

namespace par {

/// A strided window. It keeps its array alive, and goes wherever an array does.
template <class T, int Rank>
class view : public detail::array_base<T, Rank, true> {
  using base = detail::array_base<T, Rank, true>;

 public:
  view() = default;

  template <detail::viewable_as<T> U, bool Strided>
  PAR_FN PAR_DETAIL_INLINE view(const detail::array_base<U, Rank, Strided>& whole) noexcept
      : base(reference_of(whole), strided_geometry_of(whole)) {}

  PAR_FN PAR_DETAIL_INLINE view(detail::reference to, const detail::geometry<Rank, true>& shape) noexcept
      : base(to, shape) {}
  view(detail::adopt_t tag, detail::reference to, const detail::geometry<Rank, true>& shape) noexcept
      : base(tag, to, shape) {}

  /// A handle whose use on one side never makes the other side stale.
  PAR_FN view<const T, Rank> read_only() const { return *this; }

  /// Names the whole array in errors and reports.
  view named(std::string_view name) const {
    detail::set_name(this->to_, name);
    return *this;
  }
};

template <class T, int Rank, bool Strided>
view(const detail::array_base<T, Rank, Strided>&) -> view<T, Rank>;
template <class T>
view(vector<T>&) -> view<T>;
template <class T>
view(const vector<T>&) -> view<const T>;

}  // namespace par
