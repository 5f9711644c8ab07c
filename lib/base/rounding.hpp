// Counts of parts.
#pragma once

#include <par/config.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace par::detail {

constexpr index_t parts_in(index_t count, index_t each) { return count > 0 ? (count - 1) / each + 1 : 0; }

constexpr std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

/// Both give 1 at least.
constexpr index_t power_of_two_within(index_t count) {
  return static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<index_t>(count, 1))));
}
constexpr index_t power_of_two_over(index_t count) { return count > 1 ? 2 * power_of_two_within(count - 1) : 1; }

}  // namespace par::detail
