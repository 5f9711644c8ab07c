#include "os/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace par::detail::os {
namespace {

struct cgroup_version {
  const char *controller, *mount, *limit, *usage, *reclaimable;
};

constexpr cgroup_version cgroup_versions[] = {
    {"::", "sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"},
    {":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"}};

void tighten(memory_allowance& allowed, const std::filesystem::path& group, const cgroup_version& files) {
  std::size_t limit = 0, used = 0;
  // The first version spells "no limit" as a number.
  if (!(std::ifstream(group / files.limit) >> limit) || limit > SIZE_MAX / 4) return;
  std::ifstream(group / files.usage) >> used;
  std::ifstream statistics(group / "memory.stat");
  std::string name;
  for (std::size_t bytes = 0; statistics >> name >> bytes;) {
    if (name == files.reclaimable) used -= std::min(used, bytes);
  }
  allowed = {std::min(allowed.limit, limit), std::min(allowed.left, limit - std::min(limit, used))};
}

}  // namespace

memory_allowance cgroup_memory(const std::filesystem::path& root) {
  memory_allowance allowed;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const cgroup_version& files : cgroup_versions) {
      if (line.find(files.controller) != line.find(':')) continue;
      std::filesystem::path group = root / files.mount;
      tighten(allowed, group, files);
      for (const auto& name : std::filesystem::path(line.substr(line.find('/') + 1))) {
        tighten(allowed, group /= name, files);
      }
    }
  }
  return allowed;
}

}  // namespace par::detail::os
