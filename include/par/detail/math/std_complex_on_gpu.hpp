// Makes std::complex right in code that nvcc builds for a GPU. libstdc++ computes with C's complex types, for which
// nvcc calls these functions. It has none of them on the device, and would drop each path that needs one.
#pragma once

#include <par/config.hpp>

#if defined(__NVCC__) && defined(__CUDA_ARCH__) && defined(__GLIBCXX__)
#include <par/detail/math/complex_type.hpp>

#define PAR_DETAIL_HELPER extern "C" __device__ __attribute__((used)) inline

#define PAR_DETAIL_COMPLEX_OPERATOR(T, name, sign)                                                                \
  PAR_DETAIL_HELPER __complex__ T __c99_complex_##T##_##name(__complex__ T a, __complex__ T b) {                  \
    const auto result = ::par::complex<T>(__real__ a, __imag__ a) sign ::par::complex<T>(__real__ b, __imag__ b); \
    __real__ a = result.real();                                                                                   \
    __imag__ a = result.imag();                                                                                   \
    return a;                                                                                                     \
  }

#define PAR_DETAIL_COMPLEX_HELPERS(T, Other)                                         \
  PAR_DETAIL_COMPLEX_OPERATOR(T, add, +)                                             \
  PAR_DETAIL_COMPLEX_OPERATOR(T, subtract, -)                                        \
  PAR_DETAIL_COMPLEX_OPERATOR(T, multiply, *)                                        \
  PAR_DETAIL_COMPLEX_OPERATOR(T, divide, /)                                          \
  PAR_DETAIL_HELPER __complex__ T __c99_##T##_to_c##T(T real) {                      \
    __complex__ T z;                                                                 \
    __real__ z = real;                                                               \
    __imag__ z = 0;                                                                  \
    return z;                                                                        \
  }                                                                                  \
  PAR_DETAIL_HELPER __complex__ T __c99_c##Other##_to_c##T(__complex__ Other from) { \
    __complex__ T z;                                                                 \
    __real__ z = static_cast<T>(__real__ from);                                      \
    __imag__ z = static_cast<T>(__imag__ from);                                      \
    return z;                                                                        \
  }

PAR_DETAIL_COMPLEX_HELPERS(float, double)
PAR_DETAIL_COMPLEX_HELPERS(double, float)

#undef PAR_DETAIL_COMPLEX_HELPERS
#undef PAR_DETAIL_COMPLEX_OPERATOR
#undef PAR_DETAIL_HELPER
#endif
