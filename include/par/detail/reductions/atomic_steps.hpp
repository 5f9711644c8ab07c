// Each atomic is one instruction where the device has one that is right for every value, and a retry loop elsewhere.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/base/mode.hpp>
#include <par/detail/base/rule.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/device/team_note.hpp>
#include <par/detail/device/vendor.hpp>

#include <atomic>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace par::detail {

template <char Operator>
struct bitwise {
  static constexpr bool is_bitwise = true;
  template <class T>
  PAR_FN T operator()(T a, T b) const {
    return static_cast<T>(Operator == '&' ? a & b : Operator == '|' ? a | b : a ^ b);
  }
};

struct replace {
  template <class T>
  PAR_FN T operator()(T /*old*/, T value) const {
    return value;
  }
};

PAR_DETAIL_RULE(counter_is_unsigned,
                "par: atomic_inc and atomic_dec work on unsigned integers; atomic_add takes any number")

/// A counter that runs from 0 to `highest`, and wraps around.
template <bool Upwards>
struct count_around {
  template <class T>
  PAR_FN T operator()(T old, T highest) const {
    counter_is_unsigned<(std::unsigned_integral<T> && !std::same_as<T, bool>)>();
    if (Upwards) return static_cast<T>(old >= highest ? 0 : old + 1);
    return static_cast<T>(old == 0 || old > highest ? highest : old - 1);
  }
};

template <class T>
PAR_FN PAR_DETAIL_INLINE T negated(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(0 - static_cast<bits_type<T>>(value));
  } else {
    return -value;
  }
}

template <class T>
struct atomic_element {
  static_assert(!std::is_const_v<T>,
                "par: an atomic cannot change a read-only element or a captured copy; use an "
                "element of a writable par::array, as in par::atomic_add(total[0], 1)");
  static_assert(number<std::remove_const_t<T>>,
                "par: atomics work on integers of 1 to 8 bytes, half, bfloat16, float and double; for "
                "a struct, update its members one by one or use par::reduce");
  using type = T;
};

/// T, without taking part in deduction, so that a value converts to its element's type.
template <class T>
using operand = typename atomic_element<T>::type;

/// Every atomic passes through here. `act()` returns what `target` held, and uses nothing else but the `operands`.
template <class T, class Act, std::same_as<T>... Operands>
PAR_FN PAR_DETAIL_INLINE T run_atomic([[maybe_unused]] const T& target, const Act& act,
                                      [[maybe_unused]] Operands... operands) {
#if PAR_DETAIL_DEVICE_PASS
#if defined(__NVCC__)
  // The probe's objects are locals. nvcc drops all that leads to an atomic on a local, and with it the evidence of a
  // write.
  if (in_probe()) {
    (use_in_probe(same_bits<bits_type<T>>(operands)), ...);
    T old;
    const auto bytes = reinterpret_cast<volatile char*>(const_cast<T*>(&target));
    for (std::size_t k = 0; k < sizeof(T); ++k) reinterpret_cast<char*>(&old)[k] = bytes[k], bytes[k] = 0;
    return static_cast<void>(act), old;
  }
#endif
  return once_for_team<T>(act);
#else
  if (is_simulating() || mode.in_stencil) [[unlikely]] {
    if (T old{}; check_atomic(&target, sizeof target, &old)) return old;
  }
  return act();
#endif
}

template <class T>
PAR_FN PAR_DETAIL_INLINE T load_relaxed(const T& source) {
#if PAR_DETAIL_DEVICE_PASS
  return same_bits<T>(*reinterpret_cast<const volatile bits_type<T>*>(&source));
#else
  return std::atomic_ref(const_cast<T&>(source)).load(std::memory_order_relaxed);
#endif
}

#if PAR_DETAIL_DEVICE_PASS
/// A GPU swaps whole words, so this retries while only the neighbours in the word have changed.
template <class Bits>
__device__ Bits swap_inside_word(Bits* target, Bits expected, Bits desired) {
  const auto byte = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(target) % 4);
  auto* const word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(target) - byte);
  const unsigned shift = 8 * byte;
  for (unsigned seen = load_relaxed(*word);;) {
    const auto old = static_cast<Bits>(seen >> shift);
    if (old != expected) return old;
    const unsigned found = atomicCAS(word, seen, seen ^ static_cast<unsigned>(expected ^ desired) << shift);
    if (found == seen) return old;
    seen = found;
  }
}
#endif

template <class T>
PAR_FN PAR_DETAIL_INLINE T compare_and_swap(T& target, T expected, T desired) {
#if PAR_DETAIL_DEVICE_PASS
  using bits = bits_type<T>;
  auto* const at = reinterpret_cast<bits*>(&target);
  if constexpr (sizeof(T) < 4) {
    return same_bits<T>(swap_inside_word(at, same_bits<bits>(expected), same_bits<bits>(desired)));
  } else {
    return same_bits<T>(atomicCAS(at, same_bits<bits>(expected), same_bits<bits>(desired)));
  }
#else
  std::atomic_ref(target).compare_exchange_strong(expected, desired, std::memory_order_relaxed);
  return expected;
#endif
}

/// It writes nothing when nothing would change, which is what most candidates for a minimum do.
template <class Step, class T>
PAR_FN T retry_step(T& target, T value) {
  using bits = bits_type<T>;
  for (T seen = load_relaxed(target);;) {
    T next = value;
    if constexpr (requires { Step::one_of(seen, value); })
      next = Step::one_of(seen, value);
    else
      next = Step{}(seen, value);
    if (same_bits<bits>(next) == same_bits<bits>(seen)) return seen;
    const T found = compare_and_swap(target, seen, next);
    if (same_bits<bits>(found) == same_bits<bits>(seen)) return seen;
    seen = found;
  }
}

#if PAR_DETAIL_DEVICE_PASS
template <class T>
__device__ PAR_DETAIL_INLINE T add_alone(T& target, T value) {
  if constexpr (std::same_as<T, float>) {
    if (!lanes::adds_exactly(value)) return retry_step<add>(target, value);
  }
  return atomicAdd(&target, value);
}

/// Where a whole warp adds to one element, its lanes add up first. nvcc does that by itself for integers.
template <class T>
__device__ PAR_DETAIL_INLINE T add_as_warp(T& target, T value) {
#if !PAR_DETAIL_AMD
  const auto address = reinterpret_cast<unsigned long long>(&target);
  if (!is_shared_address(&target) && lanes::are_together() &&
      __all_sync(~0U, address == __shfl_sync(~0U, address, 0))) {
    const unsigned lane = thread_in_block() % lanes::width;
    T so_far = value;
#pragma unroll
    for (unsigned half = 1; half < lanes::width; half *= 2) {
      const T earlier = __shfl_up_sync(~0U, so_far, half);
      if (lane >= half) so_far += earlier;
    }
    T before{};
    if (lane == lanes::width - 1) before = add_alone(target, so_far);
    before = __shfl_sync(~0U, before, lanes::width - 1);
    const T of_earlier_lanes = __shfl_up_sync(~0U, so_far, 1);
    return lane == 0 ? before : before + of_earlier_lanes;
  }
#endif
  return add_alone(target, value);
}

template <class Step, class T>
__device__ PAR_DETAIL_INLINE T take_step(T& target, T value) {
  using bits = bits_type<T>;
  [[maybe_unused]] auto* const at = reinterpret_cast<bits*>(&target);
  [[maybe_unused]] const auto word = same_bits<bits>(value);
  constexpr bool counts = std::same_as<Step, count_around<true>> || std::same_as<Step, count_around<false>>;
  // HIP 5.2's atomicInc does not link with a newer clang.
  if constexpr (counts && std::same_as<T, unsigned> && !PAR_DETAIL_AMD) {
    return std::same_as<Step, count_around<true>> ? atomicInc(at, word) : atomicDec(at, word);
  } else if constexpr (counts || sizeof(T) < 4) {
    return retry_step<Step>(target, value);
  } else if constexpr (std::same_as<Step, replace>) {
    return same_bits<T>(atomicExch(at, word));
  } else if constexpr (real<T> && std::same_as<Step, add>) {
    return add_as_warp(target, value);
  } else if constexpr (real<T>) {
    return retry_step<Step>(target, value);
  } else if constexpr (std::same_as<Step, add>) {
    return static_cast<T>(atomicAdd(at, word));
  } else if constexpr (std::same_as<Step, bitwise<'&'>>) {
    return static_cast<T>(atomicAnd(at, word));
  } else if constexpr (std::same_as<Step, bitwise<'|'>>) {
    return static_cast<T>(atomicOr(at, word));
  } else if constexpr (std::same_as<Step, bitwise<'^'>>) {
    return static_cast<T>(atomicXor(at, word));
  } else {
    using integer = lanes::atomic_integer<T>;
    auto* const ordered = reinterpret_cast<integer*>(&target);
    return static_cast<T>(
        lanes::atomic_extreme<std::same_as<Step, extreme<true>>>(ordered, static_cast<integer>(value)));
  }
}
#else
template <class Step, class T>
PAR_FN PAR_DETAIL_INLINE T take_step(T& target, T value) {
  constexpr bool whole = std::is_integral_v<T> && !std::same_as<T, bool>;
  if constexpr (whole && std::same_as<Step, add>) {
    return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
  } else if constexpr (whole && std::same_as<Step, bitwise<'&'>>) {
    return std::atomic_ref(target).fetch_and(value, std::memory_order_relaxed);
  } else if constexpr (whole && std::same_as<Step, bitwise<'|'>>) {
    return std::atomic_ref(target).fetch_or(value, std::memory_order_relaxed);
  } else if constexpr (whole && std::same_as<Step, bitwise<'^'>>) {
    return std::atomic_ref(target).fetch_xor(value, std::memory_order_relaxed);
  } else if constexpr (whole && std::same_as<Step, replace>) {
    return std::atomic_ref(target).exchange(value, std::memory_order_relaxed);
  } else {
    return retry_step<Step>(target, value);
  }
}
#endif

template <class Step, class T>
PAR_FN PAR_DETAIL_INLINE T atomically(T& target, T value) {
  static_assert(
      std::is_integral_v<T> || !requires { Step::is_bitwise; },
      "par: atomic_and, atomic_or and atomic_xor work on integers");
  return run_atomic(target, [&] { return take_step<Step>(target, value); }, value);
}

}  // namespace par::detail
