// Updates of one element from many indices at once. All are relaxed, and return the value that was there before.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/atomic_steps.hpp>

namespace par {

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_add(T& target, detail::operand<T> value) {
  return detail::atomically<detail::add>(target, value);
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_sub(T& target, detail::operand<T> value) {
  return detail::atomically<detail::add>(target, detail::negated(value));
}

/// Adds 1, or gives 0 from `highest` or above.
template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_inc(T& target, detail::operand<T> highest) {
  return detail::atomically<detail::count_around<true>>(target, highest);
}

/// Takes 1, or gives `highest` from 0 or from above `highest`.
template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_dec(T& target, detail::operand<T> highest) {
  return detail::atomically<detail::count_around<false>>(target, highest);
}

/// A NaN wins, and -0 is below +0.
template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_min(T& target, detail::operand<T> value) {
  return detail::atomically<detail::extreme<true>>(target, value);
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_max(T& target, detail::operand<T> value) {
  return detail::atomically<detail::extreme<false>>(target, value);
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_and(T& target, detail::operand<T> value) {
  return detail::atomically<detail::bitwise<'&'>>(target, value);
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_or(T& target, detail::operand<T> value) {
  return detail::atomically<detail::bitwise<'|'>>(target, value);
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_xor(T& target, detail::operand<T> value) {
  return detail::atomically<detail::bitwise<'^'>>(target, value);
}

template <class T>
[[nodiscard]] PAR_FN PAR_DETAIL_INLINE detail::operand<T> atomic_load(const T& source) {
  return detail::run_atomic(source, [&] { return detail::load_relaxed(source); });
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_exchange(T& target, detail::operand<T> value) {
  return detail::atomically<detail::replace>(target, value);
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_store(T& target, detail::operand<T> value) {
  return par::atomic_exchange(target, value);
}

/// Writes `desired` if the target has the bits of `expected`.
template <class T>
PAR_FN PAR_DETAIL_INLINE T atomic_cas(T& target, detail::operand<T> expected, detail::operand<T> desired) {
  return detail::run_atomic(
      target, [&] { return detail::compare_and_swap(target, expected, desired); }, expected, desired);
}

}  // namespace par
