// Finds a body that follows a pointer to host memory. A word that holds a mapped address may also be a number, or
// stale bytes, so a trial makes all such words point nowhere and sees whether the body then faults.
#pragma once

#include "launch/binding.hpp"
#include "sim/checker.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace par::detail::sim {

class machine;

/// The words of a bound closure that the user put there, and that could be addresses. The original must be alive.
std::vector<std::byte*> captured_addresses(binding& closure, std::byte* bound);

/// What to tell the user, if the launch would follow any of those words, any of its objects', or any in its arrays'
/// elements.
std::optional<std::string> find_host_pointer(machine& on, checker& checks, const std::vector<std::byte*>& captured,
                                             const std::vector<std::byte*>& in_objects,
                                             const std::vector<std::byte*>& in_graph);

}  // namespace par::detail::sim
