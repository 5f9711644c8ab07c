#include "gpu/fast_path.hpp"

#include "core/overlap.hpp"
#include "core/settings.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace par::detail::gpu {

const std::byte* bind_for_gpu(binding& closure) {
  for (use& each : closure.uses()) {
    const bool regular = each.regular && reinterpret_cast<std::uintptr_t>(each.address) % wide_bytes == 0;
    each.owner = regular ? nullptr : reinterpret_cast<control*>(irregular);
  }
  return closure.bind();
}

proof prove(device& on, binding& closure, const std::byte* bound) {
  const std::size_t size = closure.what().body->closure.size;
  if (size > largest_rebuilt_closure || forced_kernel() == 0 || !handles_are_independent(closure) ||
      may_hold_pointer(closure, bound, [&on](const void* address) { return on.can_reach(address); })) {
    return proof::none;
  }
  // A wide kernel is promised that none of its words has this value, whether or not that word is a handle's.
  for (std::size_t byte = 0; byte < size; byte += word_bytes) {
    if (std::memcmp(bound + byte, &irregular, word_bytes) == 0) return proof::independent;
  }
  return proof::regular;
}

std::optional<int> forced_kernel() {
  static const std::optional<int> forced = []() -> std::optional<int> {
    std::array<std::string_view, loop_kernel_count + 1> names{};
    for (int number = 0; number < loop_kernel_count; ++number) names.at(number) = loop_kernels[number].name;
    names.back() = "auto";
    const auto choice = settings::read_choice("PAR_SHAPE", names).value_or(loop_kernel_count);
    if (choice == loop_kernel_count) return {};
    return static_cast<int>(choice);
  }();
  return forced;
}

void** parameters_of(std::initializer_list<const void*> leading, const binding& closure, const std::byte* bound,
                     bool rebuilt) {
  constexpr std::size_t most_leading = 16;
  static constinit thread_local std::array<const void*, most_leading + largest_rebuilt_closure / word_bytes> list{};
  auto* next = std::ranges::copy(leading, list.data()).out;
  const std::size_t size = rebuilt ? closure.what().body->closure.size : 1;
  for (std::size_t byte = 0; byte < size; byte += word_bytes) *next++ = bound + byte;
  return const_cast<void**>(list.data());
}

}  // namespace par::detail::gpu
