// Makes the simulator fail on purpose, so that tests can reach every error path.
#pragma once

#include <cstddef>
#include <cstdint>

namespace par::detail::sim {

enum class operation : std::uint8_t { allocation, copy, launch };

/// Fails the `number`th operation of that kind from now, counted from 1. Allocations then keep failing, as on a
/// card that another program has filled.
void inject_fault(operation kind, long number);
/// Returns whether the fault was reached.
bool clear_fault();

/// Counts one operation.
bool should_fail(operation kind);

/// The blocks of simulated memory that have not been freed.
std::size_t live_blocks();

}  // namespace par::detail::sim
