// What a launch can show about the memory that its closure reaches.
#pragma once

#include "launch/binding.hpp"

#include <cstddef>
#include <functional>

namespace par::detail {

/// Systems map nothing below the first, and no processor has user addresses past the second.
constexpr bool could_be_address(std::uint64_t value) { return value >= 1U << 16 && value < std::uint64_t{1} << 57; }

/// True if no handle that writes shares a byte with another handle, and no element can hold a pointer.
bool handles_are_independent(binding& closure);

/// True if some word of the bound closure, outside its handles, is a pointer or could be one. Words whose types
/// are unknown are judged by value: `is_address` is asked about those in the range where memory is mapped.
bool may_hold_pointer(binding& closure, const std::byte* bound, const std::function<bool(const void*)>& is_address);

}  // namespace par::detail
