// sin and cos on the host.
#pragma once

#include <par/config.hpp>
#include <par/detail/math/real_bits.hpp>

#include <cmath>

// g++ calls such a function from a vector loop, with a vector of arguments.
#if defined(__GNUC__) && !defined(__clang__) && !PAR_DETAIL_GPU_COMPILER && defined(__x86_64__) && !defined(_WIN32)
#define PAR_DETAIL_VECTOR_CALL __attribute__((simd("notinbranch"), const, nothrow, noinline)) inline
#else
#define PAR_DETAIL_VECTOR_CALL PAR_DETAIL_INLINE
#endif

namespace par::detail::math {

/// Below it, the count of quarter turns times 33 bits of pi is exact.
inline constexpr float largest_near_angle = 0x1p20F;

/// The C library takes the rare larger angles, which need a thousand bits of pi.
template <bool Cosine, class T>
PAR_DETAIL_VECTOR_CALL T if_far(T size) {
  if (size < largest_near_angle) [[likely]]
    return 0;
  return Cosine ? std::cos(size) : std::sin(size);
}

template <bool Cosine, class T>
PAR_DETAIL_INLINE T circular(T x) {
  const T size = size_of(x);
  const nearest_whole<double> rounded(size * 0.6366197723675814);
  const double turns = rounded.value();
  double rest = size - turns * 0x1.921fb544p+0 - turns * 0x1.0b4611a6p-34 - turns * 0x1.3198a2ep-69;
  if constexpr (!is_single<T>) rest -= turns * 0x1.b839a252049c1p-104;
  // Up to pi / 4 in size.
  const T r = static_cast<T>(rest), z = r * r;
  T sine, cosine;
  if constexpr (is_single<T>) {
    sine = polynomial(z, -0.000195873872F, 0.0083327461F, -0.166666642F);
    cosine = polynomial(z, 2.44631174e-05F, -0.00138875842F, 0.0416666493F, -0.5F, 1.0F);
  } else {
    sine = polynomial(z, 1.5917848524808262e-10, -2.5051127944014188e-08, 2.755731608381636e-06,
                      -0.00019841269836722418, 0.008333333333330925, -0.16666666666666666);
    cosine = polynomial(z, -1.1367793938832811e-11, 2.087588326175103e-09, -2.7557315544387844e-07,
                        2.4801587293630193e-05, -0.0013888888888880693, 0.04166666666666664, -0.5, 1.0);
  }
  const auto quarter = static_cast<bits<T>>(rounded.low_bits()) + (Cosine ? 1 : 0), is_odd = bits<T>{0} - (quarter & 1);
  const T either = from_bits<T>((bits_of(cosine) & is_odd) | (bits_of(r + r * z * sine) & ~is_odd));
  const T value =
      choose(size < largest_near_angle, signed_by(either, quarter << (8 * sizeof(T) - 2)), if_far<Cosine>(size));
  return Cosine ? value : signed_by(value, bits_of(x));
}

}  // namespace par::detail::math
