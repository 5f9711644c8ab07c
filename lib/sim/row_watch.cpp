#include "sim/row_watch.hpp"

#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "base/text.hpp"

#include <cstring>
#include <utility>

namespace par::detail::sim {

row_watch::row_watch(const use& streamed, watched_memory& memory, const index_t& running)
    : control(false),
      memory_(memory),
      running_(running),
      first_row_(streamed.address - streamed.lead),
      pitch_(streamed.rows > 1 ? streamed.pitch : INT64_MAX),
      halo_(static_cast<index_t>(streamed.promised.halo)) {}

std::byte* row_watch::reach(const access& wanted) {
  bool is_element = wanted.rank > 0;
  for (int axis = 0; axis < wanted.rank; ++axis) {
    is_element &= wanted.index[axis] >= 0 && wanted.index[axis] < wanted.extent[axis];
  }
  if (!is_element) return memory_.reach(wanted);

  const own_allocations of_the_checks;
  const std::byte* const address = wanted.data + wanted.element * static_cast<index_t>(wanted.element_size);
  const index_t row = (address - first_row_) / pitch_;
  if (std::abs(row - running_) > halo_) {
    throw body_fault(text("par: first index ", running_, " uses row ", row, " of ", memory_.noun(),
                          ", which is streamed with a halo of ", halo_, ". Write par::streamed(x, ",
                          std::abs(row - running_), ") or wider, or pass it without par::streamed"));
  }
  if (row != running_ && wanted.writable && memory_.may_change) {
    halo_elements_.push_back({address, row, {reinterpret_cast<const char*>(address), wanted.element_size}});
  }
  return memory_.reach(wanted);
}

void row_watch::settle() {
  for (const auto& [address, row, before] : std::exchange(halo_elements_, {})) {
    if (std::memcmp(address, before.data(), before.size()) == 0) continue;
    throw body_fault(text("par: first index ", running_, " writes row ", row, " of ", memory_.noun(),
                          ", which is streamed, so it may write only its own. Shift the argument with slice(), or pass "
                          "it without par::streamed"));
  }
}

}  // namespace par::detail::sim
