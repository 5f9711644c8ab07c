// PAR_DETAIL_HERE is the caller's line, as a default argument.
#pragma once

#include <par/config.hpp>

#include <cstring>
#include <source_location>

// Early versions of nvcc cannot evaluate std::source_location::current(), though they pass on what it is made of.
#if !defined(__NVCC__) || defined(_MSC_VER) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1206
#define PAR_DETAIL_HERE std::source_location::current()
#elif PAR_DETAIL_DEVICE_PASS
#define PAR_DETAIL_HERE std::source_location()
#else
#define PAR_DETAIL_HERE ::par::detail::here()

namespace par::detail {

PAR_FN inline std::source_location here(const void* record = __builtin_source_location()) {
  std::source_location where;
  static_assert(sizeof where == sizeof record);
  std::memcpy(static_cast<void*>(&where), &record, sizeof where);
  return where;
}

}  // namespace par::detail
#endif
