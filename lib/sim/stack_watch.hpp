// Finds a recursion that is deeper than a GPU's thread has stack for.
#pragma once

#include <cstddef>
#include <functional>

namespace par::detail::sim {

/// Calls `run`, and returns the bytes of stack that its recursions took, or 0. `code` is in the module of the body. A
/// recursion within `allowed` bytes may count as none.
///
/// It clears the stack first. A recursion leaves one return address there many times, at even distances, which a large
/// local array or a call of printf does not.
std::size_t recursion_bytes(const std::function<void()>& run, const void* code, std::size_t allowed);

}  // namespace par::detail::sim
