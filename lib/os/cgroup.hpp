// The memory that Linux's control groups let a process have. Past it, the process is killed and not refused.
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

}  // namespace par::detail::os
