// Loops recorded once and launched many times.
#pragma once

#include <par/config.hpp>

#include <concepts>
#include <memory>
#include <source_location>

namespace par {
namespace detail {
class recording;
}

class graph {
 public:
  /// Holds no loops.
  graph() = default;
  explicit graph(std::shared_ptr<detail::recording> loops) : loops_(std::move(loops)) {}

  /// Runs the loops in order, `times` times, with the values and handles that they had when recorded.
  void replay(index_t times = 1) const;

 private:
  std::shared_ptr<detail::recording> loops_;
};

namespace detail {
graph record_calls(void (*call)(void*), void* loops, std::source_location where);
}

/// Calls `loops` and keeps the loops that it launches, without running them.
template <std::invocable Loops>
[[nodiscard]] graph record(Loops loops, std::source_location where = std::source_location::current()) {
  return detail::record_calls([](void* erased) { (*static_cast<Loops*>(erased))(); }, &loops, where);
}

}  // namespace par
