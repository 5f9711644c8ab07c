#include "os/nodes.hpp"

#include <map>
#include <string>

namespace par::detail::os {

std::vector<std::vector<int>> cores_by_node(const std::vector<int>& allowed, const std::filesystem::path& root) {
  std::map<std::string, std::vector<int>> nodes;
  std::error_code failure;
  for (const auto& node : std::filesystem::directory_iterator(root / "sys/devices/system/node", failure)) {
    const std::string name = node.path().filename().string();
    if (!name.starts_with("node")) continue;
    for (const int core : allowed) {
      if (std::filesystem::exists(node.path() / std::string("cpu").append(std::to_string(core)), failure))
        nodes[name].push_back(core);
    }
  }
  std::vector<std::vector<int>> groups;
  groups.reserve(nodes.size());
  for (auto& [name, cores] : nodes) groups.push_back(std::move(cores));
  return groups;
}

}  // namespace par::detail::os
