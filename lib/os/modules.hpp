// The program's own modules: its executable and its shared libraries.
#pragma once

#include "os/os.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace par::detail::os {

/// From now on, unloading the module that holds `code` leaves it in memory.
void keep_loaded(const void* code) noexcept;

/// Whether code can reach that address by a variable's name: it lies in a module's static or thread-local storage.
bool is_in_static_storage(const void* address);

struct static_variable {
  std::byte* start;
  std::size_t bytes;
  /// As the source spells it.
  std::string name;
};

/// The writable variables of the module that holds `code`, by address. None if its symbols were stripped, or on
/// Windows.
std::vector<static_variable> static_variables_beside(const void* code);
/// The segment of instructions that holds `code`. Empty on Windows.
address_span code_beside(const void* code);
/// Tells that module from the others.
const void* module_start(const void* code);

/// Copies this process's memory without crossing a page guard, or racing with the threads that write it. False if the
/// system refuses.
bool peek(const std::byte* from, std::span<std::byte> to);

}  // namespace par::detail::os
