// Promises about a loop's arguments, which let their data move less, or while the loop runs.
#pragma once

#include <par/borrow.hpp>
#include <par/config.hpp>
#include <par/detail/launch/arguments.hpp>
#include <par/detail/memory/storage.hpp>

#include <span>
#include <type_traits>

namespace par {
namespace detail {

/// An array or a view, which tells each launch that copies it of its promises.
template <class Handle>
class promised : public Handle {
 public:
  promised(const Handle& values, promises made) noexcept : Handle(values), made_(made) {}

#if !PAR_DETAIL_DEVICE_PASS
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE promised(const promised& other) noexcept : Handle(other), made_(other.made_) {
    if (control* const owner = Handle::owner_for_copy(other.to_.owner)) report_promises(owner, made_);
  }
  promised& operator=(const promised&) = default;
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE ~promised() {}
#endif

  friend promises promises_of(const promised& of) { return of.made_; }

 private:
  promises made_;
};

/// The same for a vector or a span, which a loop borrows.
template <class T>
struct promised_span {
  std::span<T> values;
  promises made;
};

template <class T>
struct passing<promised_span<T>> {
  using plain = passing<const std::span<T>>;
  using type = promised<view<T>>;
  static loan lend(const promised_span<T>& given) { return plain::lend(given.values); }
  static type pass(const promised_span<T>& given, const loan& memory) {
    return {plain::pass(given.values, memory), given.made};
  }
};

template <any_handle Handle>
promised<Handle> with_promises(const Handle& values, promises more) {
  return {values, more};
}

template <any_vector Values>
auto with_promises(Values&& values, promises more) {
  return with_promises(view(values), more);
}

template <lent Values>
auto with_promises(Values&& values, promises more) {
  static_assert(std::is_lvalue_reference_v<Values> || is_span<std::remove_cvref_t<Values>>,
                "par: a temporary vector could be gone before the loop; give it a name");
  using T = typename passing<std::remove_reference_t<Values>>::element_type;
  return promised_span<T>{std::span<T>(values.data(), values.size()), more};
}

inline promises both(promises one, promises other) {
  return {one.overwrites != 0 || other.overwrites != 0, one.keeps_to_rows != 0 || other.keeps_to_rows != 0,
          one.streams != 0 || other.streams != 0, one.halo > other.halo ? one.halo : other.halo};
}

template <class Handle>
promised<Handle> with_promises(const promised<Handle>& values, promises more) {
  return {values, both(promises_of(values), more)};
}

template <class T>
promised_span<T> with_promises(promised_span<T> given, promises more) {
  return {given.values, both(given.made, more)};
}

template <class Values>
concept can_carry_promises = requires(Values&& values) { with_promises(std::forward<Values>(values), promises{}); };

/// A read-only handle, with whatever was promised of the values.
template <class Values>
  requires requires(const Values& values) { detail::as_handle(values); }
auto for_reading(const Values& values) {
  auto plain = detail::as_handle(values).read_only();
  if constexpr (requires { promises_of(values); }) {
    return with_promises(plain, promises_of(values));
  } else {
    return plain;
  }
}

template <class T>
auto for_reading(const promised_span<T>& given) {
  return with_promises(for_reading(given.values), given.made);
}

inline constexpr promises overwriting{1, 0, 0, 0}, keeping_to_rows{0, 1, 0, 0}, streaming{0, 1, 1, 0},
    adding{0, 0, 0, 0, 1};

/// Throws for a negative halo.
promises streaming_with(index_t halo);

}  // namespace detail

/// The loop writes every element before it reads it, so the old ones need not travel.
/// For an array or a view, the result can be captured too.
template <detail::can_carry_promises Values>
[[nodiscard]] auto overwrite(Values&& values) {
  auto marked = detail::with_promises(std::forward<Values>(values), detail::overwriting);
  using handle = detail::passed_as<decltype(marked)>;
  static_assert(!std::is_const_v<typename handle::element_type>, "par: read-only values cannot be overwritten");
  return marked;
}

/// First index `i` touches only rows `i - halo` to `i + halo`, and writes only row `i`. So the values move in pieces
/// while the loop runs, and may be more than the device holds. For an array or a view, the result can be captured too.
template <detail::can_carry_promises Values, detail::integer Rows = int>
[[nodiscard]] auto streamed(Values&& values, Rows halo = 0) {
  return detail::with_promises(std::forward<Values>(values), detail::streaming_with(detail::to_index(halo)));
}

}  // namespace par
