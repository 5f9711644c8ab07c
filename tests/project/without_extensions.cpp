// The headers as a compiler without GNU's extensions reads them, such as MSVC.
#include <bits/stdc++.h>

#undef __GNUC__
#pragma GCC poison asm __asm__ __attribute__ __restrict__ __int128 __PRETTY_FUNCTION__ __builtin_unreachable
#pragma GCC poison __builtin_assume_aligned __builtin_expect __builtin_fma __builtin_fmaf __builtin_memset
#pragma GCC poison __builtin_memcpy __builtin_clz __builtin_ctz __builtin_popcount __builtin_prefetch

// <windows.h> defines these unless it is told not to.
#define min(a, b) a macro
#define max(a, b) a macro
#define near
#define far
#define small char

#include <par/algorithms.hpp>
#include <par/file.hpp>
#include <par/jit.hpp>
#include <par/math.hpp>
#include <par/par.hpp>
#include <par/stencil.hpp>
