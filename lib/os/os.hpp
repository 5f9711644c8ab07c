// Every call to the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace par::detail::os {

std::size_t page_bytes() noexcept;
/// Zeroed pages that take no memory until they are touched. Null if the system refuses.
void* map_zeroed(std::size_t bytes) noexcept;
void unmap(void* start, std::size_t bytes) noexcept;
/// Whether this process has anything at `address`.
bool is_mapped(const void* address) noexcept;

struct address_span {
  std::uintptr_t begin, end;
};
/// All that this process can read, in rising order. Empty if the system does not say.
std::vector<address_span> readable_memory();

// Both are capped by the limit of the process's container.
std::size_t memory_total() noexcept;
std::size_t memory_available() noexcept;
/// In bytes. Writing past it kills the process.
std::uint64_t largest_file() noexcept;

/// The cores that this process may use: its affinity, capped by its container's quota.
int usable_cores() noexcept;
/// The numbers of the cores in the process's affinity, whether or not this thread is pinned. Empty if the system does
/// not say.
std::vector<int> allowed_cores();
/// Keeps this thread on those cores, if the system can.
void stay_on(const std::vector<int>& cores) noexcept;
std::string processor_name();
const char* processor_architecture() noexcept;
/// A core's second cache. 0 if the system does not say.
std::size_t core_cache_bytes() noexcept;
/// 256 with AVX2, 512 with AVX-512 for bytes and words too, and otherwise 128.
int vector_bits() noexcept;
/// Whether a graphics or compute card of this PCI vendor is plugged in, with or without a driver.
bool has_card_of(unsigned vendor);
/// Tells the core that this is a spin loop.
void relax() noexcept;

/// The file that this process runs. Empty if the system does not say.
std::filesystem::path program_file();

/// Null, with the reason in `why_not`, if it cannot be loaded. It stays loaded.
void* open_library(const std::string& name, std::string& why_not);
bool is_library_loaded(const std::string& name) noexcept;
/// Empty if the system does not say.
std::string library_path(void* library);
void* find_symbol(void* library, const char* name) noexcept;

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;
/// Runs `first` when the main thread returns or calls exit, before any static's destructor.
void before_exit_handlers(void (*first)()) noexcept;
/// Runs `last` after the program's static destructors.
void at_very_end(void (*last)()) noexcept;

}  // namespace par::detail::os
