// What Linux's control groups let a process have. Past its memory, the process is killed and not refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace par::detail::os {

struct memory_allowance {
  std::size_t limit = SIZE_MAX, left = SIZE_MAX;
};

/// The tightest among the process's group and those around it. `root` holds proc and sys.
memory_allowance cgroup_memory(const std::filesystem::path& root = "/");
/// Likewise the tightest CPU quota, in whole cores. LONG_MAX if there is none.
long cgroup_cores(const std::filesystem::path& root = "/");

}  // namespace par::detail::os
