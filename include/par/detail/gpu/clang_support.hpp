// Functions that a shared class's virtual table and constructors name, and that clang has no device code for. No call
// reaches them: a GPU constructs only objects of zeros, and calls only those that the host has completed.
#pragma once

#include <par/config.hpp>

#include <version>

#if PAR_DETAIL_DEVICE_PASS && defined(__clang__) && !defined(__NVCC__)

#ifndef __HIP__
extern "C" __device__ __attribute__((weak)) void __cxa_pure_virtual() { __builtin_trap(); }
#endif

#ifdef __GLIBCXX__
// The constructors of a std::string or std::vector member name these three.
namespace std {  // NOLINT(bugprone-std-namespace-modification)
__device__ __attribute__((weak, noreturn)) void __throw_bad_alloc() { __builtin_trap(); }
__device__ __attribute__((weak, noreturn)) void __throw_bad_array_new_length() { __builtin_trap(); }
__device__ __attribute__((weak, noreturn)) void __throw_length_error(const char* /*what*/) { __builtin_trap(); }
}  // namespace std
#endif

#endif
