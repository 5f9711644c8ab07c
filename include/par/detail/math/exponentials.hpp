// exp and log on the host, and the functions that are made from them.
#pragma once

#include <par/config.hpp>
#include <par/detail/math/real_bits.hpp>

namespace par::detail::math {

/// log(2) in two parts. The first times any exponent is exact.
template <class T>
inline constexpr T ln2_high = static_cast<T>(is_single<T> ? 0x1.62ep-1 : 0x1.62e42feep-1);
template <class T>
inline constexpr T ln2_low = static_cast<T>(is_single<T> ? 0x1.0bfbe8e7bcd5ep-15 : 0x1.a39ef35793c76p-33);

/// `rounded` is a whole number plus the rounder.
template <class T>
PAR_DETAIL_INLINE T power_of_two(T rounded) {
  return from_bits<T>((bits_of(rounded) + exponent_bias<T>) << fraction_bits<T>);
}

/// exp(x + tiny) is `fraction` times 2 to the `power`.
template <class T>
struct exp_parts {
  T fraction, power;

  PAR_DETAIL_INLINE exp_parts(T x, T tiny) : power(nearest_whole<T>(x * T(1.4426950408889634)).value()) {
    // Up to log(2) / 2 in size.
    const T r = x - power * ln2_high<T> + (tiny - power * ln2_low<T>);
    if constexpr (is_single<T>) {
      fraction = polynomial(r, 0.00139262504F, 0.00836323295F, 0.0416665524F, 0.166665763F, 0.5F, 1.0F, 1.0F);
    } else {
      fraction = polynomial(r, 2.5100472505694996e-08, 2.7620201591031547e-07, 2.7557268276905696e-06,
                            2.4801521057868204e-05, 0.00019841269863171557, 0.0013888888917367081, 0.008333333333330039,
                            0.041666666666623824, 0.16666666666666669, 0.5000000000000001, 1.0, 1.0);
    }
  }

  /// For results far from overflow and underflow.
  PAR_DETAIL_INLINE T moderate() const { return fraction * power_of_two(power + rounder<T>); }
};

template <class T>
PAR_DETAIL_INLINE T exp(T x, T tiny = -T{0}) {
  constexpr T beyond = is_single<T> ? 105 : 747;
  const bool is_extreme = size_of(x) > beyond;
  const exp_parts<T> parts(choose(is_extreme, signed_by(beyond, bits_of(x)), x), choose(is_extreme, T{0}, tiny));
  // In two steps, so that only the last can overflow or round to a subnormal.
  const T half = parts.power / 2 + rounder<T>;
  return parts.fraction * power_of_two(half) * power_of_two(parts.power - (half - rounder<T>)+rounder<T>);
}

/// A positive, finite x is 1 + `rest`, between the roots of 1/2 and 2, times 2 to the `power`.
template <class T>
struct log_parts {
  T rest, power;

  PAR_DETAIL_INLINE explicit log_parts(T x) {
    const bool is_subnormal = x < (std::numeric_limits<T>::min)();
    const bits<T> lowest = bits_of(T(0.7071067811865476));
    const bits<T> moved = bits_of(x * choose(is_subnormal, first_whole<T>, T{1})) + (bits_of(T{1}) - lowest);
    rest = from_bits<T>((moved & ((bits<T>{1} << fraction_bits<T>)-1)) + lowest) - 1;
    constexpr T offset = first_whole<T> + exponent_bias<T>;
    power = from_bits<T>(moved >> fraction_bits<T> | bits_of(first_whole<T>)) -
            choose(is_subnormal, offset + fraction_bits<T>, offset);
  }
};

template <class T>
PAR_DETAIL_INLINE T log_of_positive(T x) {
  const log_parts<T> parts(x);
  // log(1 + f) is 2 atanh(s), and 2s is f - sf.
  const T f = parts.rest, s = f / (2 + f), z = s * s;
  T series;
  if constexpr (is_single<T>) {
    series = polynomial(z, 0.295809865F, 0.399887592F, 0.666666865F);
  } else {
    series = polynomial(z, 0.14617807153417325, 0.15331611722055008, 0.1818289243253687, 0.22222211089379496,
                        0.28571428626253836, 0.3999999999989889, 0.666666666666667);
  }
  return parts.power * ln2_high<T> + (f - (s * (f - z * series) - parts.power * ln2_low<T>));
}

template <class T>
PAR_DETAIL_INLINE T log(T x) {
  const T odd = choose(x == 0, -infinity<T>, choose(x > 0, x, not_a_number<T>));
  return choose((x > 0) & (x < infinity<T>), log_of_positive(x), odd);
}

/// pow multiplies a logarithm's error by up to 745, so its first two terms are worked out exactly.
PAR_DETAIL_INLINE exact exact_log(double x) {
  const log_parts<double> parts(x);
  const exact below = exact_sum(2, parts.rest);
  const double inverse = 1 / below.high, s = parts.rest * inverse;
  const exact back = exact_product(s, below.high);
  const double s_low = (parts.rest - back.high - back.low - s * below.low) * inverse;
  const exact z = exact_product(s, s), cube = exact_product(z.high, s);
  const double cube_low = cube.low + z.low * s + 3 * z.high * s_low;
  const exact factor =
      exact_sum(0x1.5555555555555p-1,
                0x1.5555555555555p-55 + z.high * polynomial(z.high, 0.11724327060846747, 0.11706126464563398,
                                                            0.1333480879881234, 0.1538459488700718, 0.18181818336099848,
                                                            0.22222222221652765, 0.2857142857142937, 0.4));
  const exact tail = exact_product(cube.high, factor.high);
  const exact head = exact_sum(parts.power * ln2_high<double>, 2 * s), whole = exact_sum(head.high, tail.high);
  return exact_sum(whole.high, whole.low + head.low +
                                   (2 * s_low + (tail.low + cube.high * factor.low + cube_low * factor.high)) +
                                   parts.power * ln2_low<double>);
}

template <class T>
PAR_DETAIL_INLINE bool is_whole(T size) {
  return (size >= first_whole<T>) | (size + first_whole<T> - first_whole<T> == size);
}

template <class T>
PAR_DETAIL_INLINE T pow(T x, T y) {
  const T base = size_of(x), count = size_of(y);
  // Any larger power of any base but 1 is 0 or infinite.
  const T power = choose(count > T(0x1p64), signed_by(T(0x1p64), bits_of(y)), y);
  T size;
  if constexpr (is_single<T>) {
    size = static_cast<float>(exp(double{power} * log_of_positive(double{base})));
  } else {
    const exact logarithm = exact_log(base), product = exact_product(logarithm.high, power);
    size = exp(product.high, product.low + logarithm.low * power);
  }
  size = choose((base == 0) | (base == infinity<T>), choose((base == 0) == (y < 0), infinity<T>, T{0}), size);
  const bool is_integer = is_whole(count), is_even = is_whole(count / 2), is_odd = is_integer & !is_even;
  const bool has_no_value = (x != x) | (y != y) | (!is_integer & (x < 0) & (base < infinity<T>));
  const T result = choose(has_no_value, not_a_number<T>, choose(is_odd, signed_by(size, bits_of(x)), size));
  return choose((y == 0) | (x == 1), T{1}, result);
}

template <class T>
PAR_DETAIL_INLINE T tanh(T x) {
  const T size = choose(size_of(x) > 20, T{20}, size_of(x)), z = size * size;
  // Up to 0.55.
  T series;
  if constexpr (is_single<T>) {
    series = polynomial(z, -0.00661022775F, 0.0213093888F, -0.0539094284F, 0.133331135F, -0.333333313F);
  } else {
    series = polynomial(z, -2.060276537636634e-05, 8.511313685577671e-05, -0.0002346347410887237, 0.0005889360520074057,
                        -0.001455661830100716, 0.003592110378689024, -0.008863234397814355, 0.021869488493666944,
                        -0.053968253967434016, 0.13333333333332714, -0.3333333333333333);
  }
  const T outer = 1 - 2 / (exp_parts<T>(2 * size, -T{0}).moderate() + 1);
  return signed_by(choose(size < T(0.55), size + size * z * series, outer), bits_of(x));
}

template <class T>
PAR_DETAIL_INLINE T erf(T x) {
  constexpr T flat = is_single<T> ? 4 : 6;
  const T size = choose(size_of(x) > flat, flat, size_of(x)), z = size * size, t = 1 / (size + 2) - T(0.25);
  // Up to 1, erf(x) / x - 1. From there, erfc(x) exp(x * x).
  T inner, outer;
  if constexpr (is_single<T>) {
    inner = polynomial(z, 7.87587487e-05F, -0.00080168643F, 0.00518908724F, -0.0268542115F, 0.112835944F, -0.37612626F,
                       0.128379166F);
    outer = polynomial(t, -7.00146341F, 0.91972369F, 5.05420494F, 3.86662436F, 1.70874357F, 0.255395651F);
  } else {
    inner =
        polynomial(z, -7.795898827002142e-10, 1.3720064546777686e-08, -1.6208483801871705e-07, 1.6447424703317362e-06,
                   -1.492473690741966e-05, 0.00012055294904839707, -0.0008548325975389692, 0.0052239776071164225,
                   -0.02686617064323777, 0.11283791670945006, -0.37612638903183543, 0.12837916709551256);
    outer = polynomial(t, 1051.4775993545124, -122.14774219921223, -236.01403460406522, 115.96120381135542,
                       28.881063180413665, -45.70925559433623, 2.8543682119405336, 16.088716424201866,
                       -3.4698985393194697, -7.165400829699659, 0.9556204552940134, 5.054629185014562,
                       3.866531107879518, 1.7087433896558315, 0.25539567631050575);
  }
  return signed_by(choose(size < 1, size + size * inner, 1 - outer * exp_parts<T>(-z, -T{0}).moderate()), bits_of(x));
}

}  // namespace par::detail::math
