#include "os/page_guard.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace par::detail::os {
namespace {

/// A signal handler can take no lock, so this is a plain table.
constinit std::array<std::atomic<const page_guard*>, 8192> guards{};
constinit std::atomic<std::size_t> next_guard{0};

}  // namespace

bool handle_guarded(const void* address) {
  for (const auto& entry : guards) {
    const page_guard* const guard = entry.load();
    if (guard != nullptr && guard->handle_fault(address)) return true;
  }
  return false;
}

page_guard::page_guard(void* start, std::size_t bytes, page_access allowed, std::string message)
    : start_(start), bytes_(bytes), allowed_(allowed), message_(std::move(message)) {
  const bool handled = handle_faults();
  for (std::size_t tries = 0; handled && tries < guards.size(); ++tries) {
    auto& entry = guards[next_guard++ % guards.size()];
    const page_guard* vacant = nullptr;
    if (!entry.compare_exchange_strong(vacant, this)) continue;
    entry_ = &entry;
    protect(start, bytes, allowed);
    return;
  }
}

page_guard::~page_guard() {
  if (entry_ == nullptr) return;
  protect(start_, bytes_, page_access::all);
  entry_->store(nullptr);
}

bool page_guard::handle_fault(const void* address) const {
  if (reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start_) >= bytes_) return false;
  if (message_.empty()) {
    crossed_ = true;
    protect(start_, bytes_, page_access::all);
    return true;
  }
  // The fault is in the program's own code, so the streams are in order.
  std::fflush(stdout);
  std::fputs(message_.c_str(), stderr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace par::detail::os
