#include "launch/overlap.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace par::detail {

bool handles_are_independent(binding& closure) {
  const std::span<const use> uses = closure.uses();
  // No two vectors of one object overlap.
  const bool are_apart = closure.objects().count() == 1 && std::ranges::all_of(uses, &use::is_member);
  for (const use& one : uses) {
    if (one.handle_bytes == 0) continue;
    if (!one.pointer_free) return false;
    if (are_apart) continue;
    for (const use& other : std::span(uses.data(), &one)) {
      if (other.handle_bytes == 0 || !(one.writes || other.writes)) continue;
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
  const word_knowledge words = type.words(bound);
  const word_set of_handles = closure.handle_words();

  for (std::size_t byte = 0; byte + word_bytes <= type.size; byte += word_bytes) {
    if (words.is_harmless(byte) || of_handles.has(byte)) continue;
    std::uintptr_t value = 0;
    std::memcpy(&value, bound + byte, word_bytes);
    if (words.pointers.has(byte) && value != 0) return true;
    if (could_be_address(value) && is_address(reinterpret_cast<const void*>(value))) return true;
  }
  return false;
}

}  // namespace par::detail
