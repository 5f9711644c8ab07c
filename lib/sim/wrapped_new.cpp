// With --wrap, the linker sends a program's calls of operator new here. Without it, nothing refers to this file.
#include "base/body_allocations.hpp"

#include <cstddef>
#include <new>

#define PAR_WRAP_NEW(symbol)                                                                         \
  extern "C" void* __real_##symbol(std::size_t);                                                     \
  extern "C" void* __real_##symbol##St11align_val_t(std::size_t, std::align_val_t);                  \
  extern "C" void* __wrap_##symbol(std::size_t bytes) {                                              \
    par::detail::has_allocated = true;                                                               \
    return __real_##symbol(bytes);                                                                   \
  }                                                                                                  \
  extern "C" void* __wrap_##symbol##St11align_val_t(std::size_t bytes, std::align_val_t alignment) { \
    par::detail::has_allocated = true;                                                               \
    return __real_##symbol##St11align_val_t(bytes, alignment);                                       \
  }

#ifdef _WIN32
PAR_WRAP_NEW(_Znwy)
PAR_WRAP_NEW(_Znay)
#else
PAR_WRAP_NEW(_Znwm)
PAR_WRAP_NEW(_Znam)
#endif
