#include "os/os.hpp"
#include "os/windows_api.hpp"
#include "os/windows_exit.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <system_error>

namespace par::detail::os {
namespace {

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status;
}

constinit std::atomic<void (*)()> last_act{nullptr};

/// It is made before the program's own statics, so it ends after them.
struct last_to_end {
  last_to_end() {
    std::atexit([] {
      if (auto* const act = last_act.load()) act();
    });
  }
};

#if defined(__GNUC__)
__attribute__((init_priority(101))) const last_to_end registered;
#else
#pragma warning(suppress : 4073)
#pragma init_seg(lib)
const last_to_end registered;
#endif

}  // namespace

std::size_t page_bytes() noexcept {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}

void* map_zeroed(std::size_t bytes) noexcept {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void unmap(void* start, std::size_t /*bytes*/) noexcept { VirtualFree(start, 0, MEM_RELEASE); }

bool is_mapped(const void* address) noexcept {
  MEMORY_BASIC_INFORMATION region{};
  return VirtualQuery(address, &region, sizeof region) != 0 && region.State == MEM_COMMIT;
}

std::vector<address_span> readable_memory() {
  std::vector<address_span> spans;
  MEMORY_BASIC_INFORMATION region{};
  for (std::uintptr_t at = 0; VirtualQuery(reinterpret_cast<void*>(at), &region, sizeof region) != 0;) {
    const address_span each{at, at += region.RegionSize};
    if (region.State == MEM_COMMIT && region.Protect != PAGE_NOACCESS) spans.push_back(each);
  }
  return spans;
}

std::size_t memory_total() noexcept { return memory_status().ullTotalPhys; }

std::size_t memory_available() noexcept { return memory_status().ullAvailPhys; }

int usable_cores() noexcept {
  // The masks cover one group of up to 64 cores, so they matter only where they leave some out.
  DWORD_PTR allowed = 0, all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed != all && allowed != 0)
    return std::popcount(allowed);
  return std::max(static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)), 1);
}

std::size_t core_cache_bytes() noexcept { return 0; }

// Windows keeps a thread on the node of its ideal processor by itself.
std::vector<int> allowed_cores() { return {}; }
void stay_on(const std::vector<int>& /*cores*/) noexcept {}

std::uint64_t largest_file() noexcept { return UINT64_MAX; }

std::string processor_name() {
  std::array<char, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", "ProcessorNameString",
               RRF_RT_REG_SZ, nullptr, name.data(), &size);
  return name.data();
}

bool has_card_of(unsigned vendor) {
  std::array<char, 16> wanted{};
  std::snprintf(wanted.data(), wanted.size(), "VEN_%04X", vendor);
  DISPLAY_DEVICEA card{};
  card.cb = sizeof card;
  for (DWORD number = 0; EnumDisplayDevicesA(nullptr, number, &card, 0); ++number) {
    if (std::string_view(card.DeviceID).find(wanted.data()) != std::string_view::npos) return true;
  }
  return false;
}

void* open_library(const std::string& name, std::string& why_not) {
  const HMODULE library = LoadLibraryA(name.c_str());
  if (library == nullptr) {
    const auto reason = static_cast<int>(GetLastError());
    why_not = name + ": " + std::system_category().message(reason);
  }
  return library;
}

bool is_library_loaded(const std::string& name) noexcept { return GetModuleHandleA(name.c_str()) != nullptr; }

std::filesystem::path program_file() {
  std::array<wchar_t, 1024> path{};
  return std::wstring(path.data(), GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
}

std::string library_path(void* library) {
  std::array<char, 1024> path{};
  return {path.data(), GetModuleFileNameA(static_cast<HMODULE>(library), path.data(), static_cast<DWORD>(path.size()))};
}

void* find_symbol(void* library, const char* name) noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

// Windows has no fork.
void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) noexcept {}

void before_exit_handlers(void (*first)()) noexcept { first_act = first; }

void at_very_end(void (*last)()) noexcept { last_act = last; }

}  // namespace par::detail::os
