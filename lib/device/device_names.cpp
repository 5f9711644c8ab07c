#include "device/device_names.hpp"

#include "base/process.hpp"

#include <cstdint>
#include <map>

namespace par::detail {
namespace {

struct named_range {
  std::uintptr_t start;
  std::string name;
};

/// By the end of each range. Under bookkeeping().
std::map<std::uintptr_t, named_range>& named_ranges() { return immortal<std::map<std::uintptr_t, named_range>>(); }

}  // namespace

void name_device_memory(const std::byte* start, std::size_t bytes, const std::string& name) {
  const auto first = reinterpret_cast<std::uintptr_t>(start), end = first + bytes;
  const std::scoped_lock lock(bookkeeping());
  auto& ranges = named_ranges();
  for (auto old = ranges.upper_bound(first); old != ranges.end() && old->second.start < end;) old = ranges.erase(old);
  if (!name.empty()) ranges.insert({end, {first, name}});
}

std::string name_at_device_address(const void* address) {
  const auto sought = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(bookkeeping());
  const auto found = named_ranges().upper_bound(sought);
  return found != named_ranges().end() && found->second.start <= sought ? found->second.name : std::string();
}

}  // namespace par::detail
