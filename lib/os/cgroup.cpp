#include "os/cgroup.hpp"

#include <algorithm>
#include <climits>
#include <fstream>
#include <string>

namespace par::detail::os {
namespace {

struct memory_files {
  const char *limit, *usage, *reclaimable;
};

constexpr memory_files unified_files{"memory.max", "memory.current", "inactive_file"};
constexpr memory_files legacy_files{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"};

/// Calls `visit(folder, is_unified)` for the process's group and each group around it: in the unified hierarchy, and in
/// the first version's hierarchy for `controller`.
template <class Visit>
void for_each_group(const std::filesystem::path& root, const std::string& controller, const Visit& visit) {
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is like "4:cpu,cpuacct:/jobs/one", or "0::/jobs/one".
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    const bool is_unified = controllers.empty();
    if (!is_unified && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / (is_unified ? "" : controller);
    visit(group, is_unified);
    for (const auto& name : std::filesystem::path(path).relative_path()) visit(group /= name, is_unified);
  }
}

void tighten(memory_allowance& allowed, const std::filesystem::path& group, const memory_files& files) {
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
  for_each_group(root, "memory", [&](const std::filesystem::path& group, bool is_unified) {
    tighten(allowed, group, is_unified ? unified_files : legacy_files);
  });
  return allowed;
}

long cgroup_cores(const std::filesystem::path& root) {
  long cores = LONG_MAX;
  for_each_group(root, "cpu", [&](const std::filesystem::path& group, bool is_unified) {
    long quota = 0, period = 0;
    if (is_unified) {
      std::ifstream(group / "cpu.max") >> quota >> period;
    } else {
      std::ifstream(group / "cpu.cfs_quota_us") >> quota;
      std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  });
  return cores;
}

}  // namespace par::detail::os
