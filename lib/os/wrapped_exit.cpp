// With --wrap, MinGW's linker sends calls of exit here, including the one that follows main. Without that option,
// nothing refers to this file.
#include "os/windows_exit.hpp"

extern "C" [[noreturn]] void __real_exit(int status);

extern "C" [[noreturn]] void __wrap_exit(int status) {
  if (auto* const act = par::detail::os::first_act.load()) act();
  __real_exit(status);
}
