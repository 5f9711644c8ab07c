// What maps call.
#include "base/assertion.hpp"

#include <par/detail/maps/basic_table.hpp>

#include <atomic>

namespace par::detail {

std::uint64_t next_table_salt() {
  static constinit std::atomic<std::uint64_t> tables{0};
  return mixed(++tables);
}

void refuse_read_of_filled_map() {
  throw body_fault(
      "par: the body reads a map that the same loop fills, and would see some new keys and not others. Use what "
      "insert() returns, or read it in a later loop");
}

}  // namespace par::detail
