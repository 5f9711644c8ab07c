#include "launch/overlap.hpp"

#include <cstdint>
#include <cstring>

namespace par::detail {

bool handles_are_independent(binding& closure) {
  const std::span<const use> uses = closure.uses();
  for (std::size_t k = 0; k < uses.size(); ++k) {
    const use& one = uses[k];
    if (one.words == 0) continue;
    if (!one.pointer_free) return false;
    for (const use& other : uses.first(k)) {
      if (other.words == 0 || !(one.writes || other.writes)) continue;
      // By address and not by allocation: two allocations can borrow the same device memory.
      const auto start = [](const use& of) { return reinterpret_cast<std::uintptr_t>(of.address) - of.offset; };
      if (start(one) + one.begin < start(other) + other.end && start(other) + other.begin < start(one) + one.end) {
        return false;
      }
    }
  }
  return true;
}

bool may_hold_pointer(binding& closure, const std::byte* bound, const std::function<bool(const void*)>& is_address) {
  const closure_type& type = closure.what().body->closure;
  auto [pointers, harmless] = type.words(bound);
  for (const use& each : closure.uses()) harmless |= each.words;

  for (std::size_t byte = 0; byte + word_bytes <= type.size; byte += word_bytes) {
    if ((harmless & word_at(byte)) != 0) continue;
    std::uintptr_t value = 0;
    std::memcpy(&value, bound + byte, word_bytes);
    if ((pointers & word_at(byte)) != 0 && value != 0) return true;
    if (could_be_address(value) && is_address(reinterpret_cast<const void*>(value))) return true;
  }
  return false;
}

}  // namespace par::detail
