#include "sim/watched_memory.hpp"

#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "base/text.hpp"
#include "memory/watchers.hpp"
#include "sim/checker.hpp"

#include <algorithm>

namespace par::detail::sim {

std::byte* watched_memory::reach_as(role used, const access& wanted) {
  const own_allocations of_the_checks;
  if (wanted.writable && is_const_member && !may_change) {
    throw body_fault(
        "par: the body can write a mutable par::vector of an object that it gets through std::cref. Pass std::ref");
  }
  if (wanted.rank == 0) {
    if (is_shared) expose();
    return wanted.data;
  }
  for (int axis = 0; axis < wanted.rank; ++axis) {
    if (wanted.index[axis] >= 0 && wanted.index[axis] < wanted.extent[axis]) continue;
    throw body_fault(bounds_text(noun(), std::span(wanted.extent).first(wanted.rank), axis, wanted.index[axis]));
  }
  if (!roles_.empty()) {
    role& known = roles_[wanted.data + wanted.element * static_cast<index_t>(wanted.element_size) - start];
    if (known != role::unused && known != used) {
      throw body_fault(text("par: the loop accumulates into element ",
                            index_text(std::span(wanted.index).first(wanted.rank)), " of ", noun(),
                            " and uses it in another way too, but the additions arrive only as the loop ",
                            "ends. Use it in a later loop, or add with par::atomic_add"));
    }
    known = used;
  }
  if (may_change || history->blank != unwritten::none) checks_.note_use(*this, wanted);
  return wanted.data;
}

std::string watched_memory::noun() const {
  if (!is_shared) return control::noun();
  return is_scratch() ? name_ : shared_memory_noun;
}

void watched_memory::expose() {
  if (before.empty()) before.assign(start, start + history->bytes());
}

void watched_memory::cover() { before.clear(); }

}  // namespace par::detail::sim

par::detail::control* par::detail::watcher_of(const std::byte* address) {
  auto& arrays = sim::checker::running->arrays;
  return &*std::ranges::find_if(arrays, [&](const auto& each) { return each.contains(address); });
}
