// The groups of cores that share a bank of memory.
#pragma once

#include <filesystem>
#include <vector>

namespace par::detail::os {

/// The `allowed` cores of each NUMA node that has any, from Linux's tables. `root` holds sys.
std::vector<std::vector<int>> cores_by_node(const std::vector<int>& allowed, const std::filesystem::path& root = "/");

}  // namespace par::detail::os
