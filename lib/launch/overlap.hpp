// What a launch can show about the memory that its closure reaches.
#pragma once

#include "launch/binding.hpp"
#include "memory/members.hpp"

#include <cstddef>
#include <functional>

namespace par::detail {

/// True if no handle that writes shares a byte with another handle, and no element can hold a pointer.
bool handles_are_independent(binding& closure);

/// True if some word of the bound closure, outside its handles, is a pointer or could be one. Words whose types
/// are unknown are judged by value: `is_address` is asked about those in the range where memory is mapped.
bool may_hold_pointer(binding& closure, const std::byte* bound, const std::function<bool(const void*)>& is_address);

}  // namespace par::detail
