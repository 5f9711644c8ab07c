// Finds the global and static variables that change while a launch runs. No handle leads to them, so the checker
// sees none of their uses.
#pragma once

#include "os/modules.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace par::detail::sim {

struct changed_variable {
  std::string name;
  std::byte* start;
  std::vector<std::byte> before;
};

class static_snapshot {
 public:
  /// With the machine locked. Copies the program's own variables, in the module that holds `code`.
  explicit static_snapshot(const void* code);

  /// Any of the program's threads may have changed them.
  std::vector<changed_variable> changes() const;

 private:
  /// The bytes of each variable in turn.
  std::vector<std::byte> read() const;

  const std::vector<os::static_variable>& variables_;
  std::vector<std::byte> before_;
};

}  // namespace par::detail::sim
