// Windows' header, without the macros that break C++.
#pragma once

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#if defined(__GNUC__)
// GCC takes MinGW's reads of the thread's own block for reads near null.
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
#include <windows.h>
#endif
