// Loops recorded once and launched many times.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/view.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <source_location>

namespace par {
namespace detail {
class recording;
struct stop_flag {
  reference element;
  /// Those that must all be 0 to go on.
  std::uint64_t bits;
};
[[noreturn]] void refuse_flags(index_t count);
}  // namespace detail

class graph {
 public:
  /// Holds no loops.
  graph() = default;
  explicit graph(std::shared_ptr<detail::recording> loops) : loops_(std::move(loops)) {}

  /// Runs the loops in order, `times` times, with the values and handles that they had when recorded.
  void replay(index_t times = 1) const;

  /// Replays until the one element of `done` is not 0 after a replay, or `most` times. Returns how many ran.
  template <class T, int Rank, bool Strided>
  index_t replay_until(const detail::array_base<T, Rank, Strided>& done, index_t most) const {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "par: replay_until watches a number or a bool");
    if (done.size() != 1) detail::refuse_flags(done.size());
    const view<T> flag = done.flat();
    // The sign of a floating-point zero does not count.
    constexpr std::uint64_t bits = ~std::uint64_t{0} >> (64 - 8 * sizeof(T) + (std::is_floating_point_v<T> ? 1 : 0));
    index_t ran = 0;
    while (ran < most) {
      ran += replay_some({reference_of(flag), bits}, most - ran);
      if (flag.get(0) != T{}) break;
    }
    return ran;
  }

 private:
  /// Once; or, where the device can decide, until the flag is set. Returns how many times.
  index_t replay_some(const detail::stop_flag& flag, index_t most) const;

  std::shared_ptr<detail::recording> loops_;
};

namespace detail {
graph record_calls(void (*call)(void*), void* loops, std::source_location where);
}

/// Calls `loops` and keeps the loops that it launches, without running them.
template <std::invocable Loops>
[[nodiscard]] graph record(Loops loops, std::source_location where = PAR_DETAIL_HERE) {
  return detail::record_calls([](void* erased) { (*static_cast<Loops*>(erased))(); }, &loops, where);
}

}  // namespace par
