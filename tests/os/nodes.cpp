// Cores and their banks of memory.
#include "os/nodes.hpp"

#include <thread>

#include "os/os.hpp"
#include "support/scratch_file.hpp"
#include "support/support.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace nodes {

namespace os = par::detail::os;

TEST_CASE("the allowed cores are grouped by their nodes", "[cpu]") {
  const scratch_file place;
  const std::filesystem::path root = place.path.parent_path() / "nodes";
  CHECK(os::cores_by_node({0, 1}, root).empty());
  for (const char* const core : {"node0/cpu0", "node0/cpu2", "node1/cpu1", "node1/cpu3", "node2/cpu4", "power/cpu0"}) {
    std::filesystem::create_directories(root / "sys/devices/system/node" / core);
  }
  CHECK(os::cores_by_node({0, 1, 3}, root) == std::vector<std::vector<int>>{{0}, {1, 3}});
  std::filesystem::remove_all(root);
}

#ifdef __linux__
TEST_CASE("a thread stays on the cores that it is given, and still knows of the others", "[cpu]") {
  const std::vector<int> all = os::allowed_cores(), last{all.back()};
  std::vector<int> seen;
  cpu_set_t own;
  std::thread([&] { os::stay_on(last), sched_getaffinity(0, sizeof own, &own), seen = os::allowed_cores(); }).join();
  CHECK((CPU_COUNT(&own) == 1 && CPU_ISSET(last[0], &own)));
  CHECK(seen == all);
}
#endif

}  // namespace nodes
