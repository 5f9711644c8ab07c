// One launch for many loops: what threads that meet at barriers were.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/launch/front_door.hpp>
#include <par/detail/regions/region_code.hpp>
#include <par/teams.hpp>

#include <source_location>
#include <type_traits>

namespace par {
namespace detail {

PAR_DETAIL_RULE(
    region_value_is_plain,
    "par: a region's result must be trivially copyable, and of 4096 bytes at most; keep more in a par::array")

inline namespace PAR_DETAIL_COMPILER {

template <class T>
struct region_launcher {
  std::source_location where;
  T* value;

  template <class Closure>
  void operator()(const region_launcher& /*itself*/, const Closure& closure) const {
    const region_code& code = once([] { return compile_region<T, Closure>(); });
    launch_region({&code.body, &closure, where}, code, value);
  }
};

template <class T>
struct run_region {
  template <class... Rest>
  T operator()(const std::source_location& where, Rest&... rest) const {
    using lowered = basic_lowering<0, type_list<team>>;
    if constexpr (std::is_void_v<T>) {
      const region_launcher<T> launch{where, nullptr};
      lowered::run(launch, launch, rest...);
    } else if constexpr (region_value_is_plain<std::is_trivially_copyable_v<T> &&
                                               sizeof(T) <= largest_reduced_value>()) {
      T value = zero_bits<T>();
      const region_launcher<T> launch{where, &value};
      lowered::run(launch, launch, rest...);
      return value;
    }
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// Calls `body(team, arguments...)` with one team, as wide as pays: from a block to the whole GPU, or all the CPU's
/// threads. `region(body)` may return before the work is done. `region<T>(body)` waits, and gives what the body
/// returns.
template <class T = void, class Body, PAR_DETAIL_ARGUMENT_TYPES>
T region(const Body& body, PAR_DETAIL_ARGUMENTS) {
  return detail::with_caller(detail::run_region<T>{}, body, PAR_DETAIL_GIVEN);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
