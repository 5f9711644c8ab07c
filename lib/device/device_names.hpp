// The names of arrays by their GPU addresses, which are all that a failing GPU thread can report.
#pragma once

#include <cstddef>
#include <string>

namespace par::detail {

/// The name stays until the memory is used again, since an array may be gone before its loop's failure is read.
void name_device_memory(const std::byte* start, std::size_t bytes, const std::string& name);
/// Empty if the array there has no name.
std::string name_at_device_address(const void* address);

}  // namespace par::detail
