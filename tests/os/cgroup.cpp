// A container's limits on memory and cores, read from a made-up system.
#include "os/cgroup.hpp"

#include <fstream>

#include "support/scratch_file.hpp"
#include "support/support.hpp"

namespace cgroup {

TEST_CASE("the tightest group around the process counts, less what its files could give back", "[cpu]") {
  const scratch_file place;
  const std::filesystem::path root = place.path.parent_path() / "system";
  const auto write = [&](const char* name, const char* contents) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << contents;
  };
  CHECK(par::detail::os::cgroup_memory(root).limit == SIZE_MAX);
  write("proc/self/cgroup", "0::/jobs/mine\n");
  write("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/memory.max", "1000\n");
  write("sys/fs/cgroup/jobs/memory.current", "700\n");
  write("sys/fs/cgroup/jobs/memory.stat", "anon 500\ninactive_file 200\n");
  CHECK(par::detail::os::cgroup_memory(root).limit == 1000);
  CHECK(par::detail::os::cgroup_memory(root).left == 500);
  write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  CHECK(par::detail::os::cgroup_cores(root) == 3);
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/old\n");
  write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "300\n");
  CHECK(par::detail::os::cgroup_memory(root).left == 300);
  write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "200000\n");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  CHECK(par::detail::os::cgroup_cores(root) == 2);
  std::filesystem::remove_all(root);
}

}  // namespace cgroup
