// What runs before the exit handlers. Windows has no hook for that, so the linker leads exit through wrapped_exit.cpp.
#pragma once

#include <atomic>

namespace par::detail::os {

inline constinit std::atomic<void (*)()> first_act{nullptr};

}  // namespace par::detail::os
