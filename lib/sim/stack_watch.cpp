#include "sim/stack_watch.hpp"

#include "os/modules.hpp"

#include <par/config.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

namespace par::detail::sim {
namespace {

/// Above the body's frames lies a gap for the calls that read them, and then come the simulator's own frames.
constexpr std::size_t gap_bytes = 4 << 10, margin_bytes = 16 << 10;
constexpr int least_even_frames = 4;

PAR_DETAIL_OUT_OF_LINE void clear_stack(std::size_t bytes) {
  void* const below = __builtin_alloca(bytes);
  std::memset(below, 0, bytes);
  asm volatile("" : : "r"(below) : "memory");
}

/// Returns the address below which `run` had its frames.
PAR_DETAIL_OUT_OF_LINE std::uintptr_t run_below_gap(const std::function<void()>& run) {
  void* const gap = __builtin_alloca(gap_bytes);
  run();
  asm volatile("" : : "r"(gap) : "memory");
  return reinterpret_cast<std::uintptr_t>(gap);
}

struct return_address {
  /// In bytes below the top.
  std::size_t first, last, distance = 0;
  int even_frames = 0;
  bool recurses = false;

  void add(std::size_t depth) {
    even_frames = depth - last == distance ? even_frames + 1 : 1;
    distance = depth - std::exchange(last, depth);
    recurses |= even_frames >= least_even_frames;
  }
};

}  // namespace

std::size_t recursion_bytes(const std::function<void()>& run, const void* code, std::size_t allowed) {
  const os::address_span text = os::code_beside(code);
  if (text.begin == text.end) return run(), 0;
  const std::size_t cleared = allowed / sizeof(void*) * sizeof(void*) + margin_bytes;
  clear_stack(gap_bytes + cleared + 1024);
  const std::uintptr_t top = run_below_gap(run);

  std::map<std::uintptr_t, return_address> found;
  std::vector<std::uintptr_t> words;
  std::size_t first = SIZE_MAX, last = 0;
  // Below the cleared part, it only follows a recursion that goes on.
  for (std::size_t done = 0, bytes = cleared; done == 0 || (last > 0 && last + margin_bytes > done);
       done += bytes, bytes = margin_bytes) {
    words.resize(bytes / sizeof top);
    if (!os::peek(reinterpret_cast<const std::byte*>(top - done - words.size() * sizeof top),
                  std::as_writable_bytes(std::span(words))))
      break;
    for (std::size_t k = 1; k <= words.size(); ++k) {
      const std::uintptr_t word = words[words.size() - k];
      if (word < text.begin || word >= text.end || (done > 0 && !found.contains(word))) continue;
      const std::size_t depth = done + k * sizeof top;
      const auto [entry, is_new] = found.try_emplace(word, return_address{depth, depth});
      if (is_new || (done > 0 && !entry->second.recurses)) continue;
      entry->second.add(depth);
      if (entry->second.recurses) first = std::min(first, entry->second.first), last = depth;
    }
  }
  return last > 0 ? last - first : 0;
}

}  // namespace par::detail::sim
