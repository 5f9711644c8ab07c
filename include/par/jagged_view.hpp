// What a body gets for a std::vector of std::vectors.
#pragma once

#include <par/array.hpp>
#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/launch/arguments.hpp>
#include <par/view.hpp>

#include <algorithm>
#include <functional>
#include <source_location>
#include <type_traits>

namespace par {

/// Rows of different lengths. `rows[y]` is a view.
template <class T>
class jagged_view {
 public:
  PAR_FN jagged_view(const view<T>& items, const view<const index_t>& starts) : items_(items), starts_(starts) {}
  /// Adds const.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  PAR_FN jagged_view(const jagged_view<U>& writable) : items_(writable.items_), starts_(writable.starts_) {}

  PAR_FN PAR_DETAIL_INLINE index_t size() const { return starts_.size() - 1; }
  PAR_FN PAR_DETAIL_INLINE bool empty() const { return size() == 0; }
  template <detail::integer Index>
  PAR_FN PAR_DETAIL_INLINE view<T> operator[](Index y) const {
    return items_.slice(starts_[y], starts_[y + 1]);
  }

 private:
  template <class>
  friend class jagged_view;
  template <class>
  friend struct detail::passing;

  view<T> items_;
  view<const index_t> starts_;
};

template <class T>
inline constexpr bool pointer_free<jagged_view<T>> = true;

namespace detail {

/// The rows are copied into one array for the call, and back afterwards.
template <vector_of_vectors Rows>
struct passing<Rows> {
  using T = typename Rows::value_type::value_type;
  static constexpr bool is_written = !std::is_const_v<Rows>;
  using type = jagged_view<std::conditional_t<is_written, T, const T>>;

  /// The copy back would undo what the loop wrote through another argument.
  static void check(Rows& rows, auto&... all) {
    if ((uses_rows(rows, all) + ...) < 2) return;
    refuse("a std::vector of vectors is passed twice, or beside one of its rows; pass it once, and index that");
  }

  static type pass(Rows& rows, const loan& /*memory*/) {
    if (is_recording()) refuse_vector_in_recording();
    const array<index_t> starts(rows.size() + 1);
    index_t* next = starts.data();
    for (const auto& row : rows) next[1] = *next + std::ssize(row), ++next;
    const array<T> items = par::empty<T>(*next);
    T* place = items.data();
    for (const auto& row : rows) place = std::copy(row.begin(), row.end(), place);
    return {items, starts};
  }

  static void finish(Rows& rows, const type& passed, const std::source_location& /*where*/)
    requires is_written
  {
    const T* place = passed.items_.read_only().data();
    for (auto& row : rows) std::copy_n(place, row.size(), row.begin()), place += row.size();
  }

 private:
  template <class Other>
  static int uses_rows(Rows& rows, Other& other) {
    if constexpr (std::is_same_v<const Other, const Rows>) {
      return &other == &rows && (is_written || !std::is_const_v<Other>) ? 1 : 0;
    } else if constexpr (borrowing<Other>) {
      const loan memory = loan_for(other);
      const auto holds_it = [&](const auto& row) {
        return !std::less<const void*>{}(memory.start, row.data()) &&
               std::less<const void*>{}(memory.start, row.data() + row.size());
      };
      return is_written && std::ranges::any_of(rows, holds_it) ? 1 : 0;
    } else {
      return 0;
    }
  }
};

}  // namespace detail
}  // namespace par
