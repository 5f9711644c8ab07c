// Turns a use of some pages into a message.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

namespace par::detail::os {

enum class page_access : std::uint8_t { none, read, all };

/// While it lives, an access that is not allowed prints the message and ends the process with status 1.
/// If the system has no room for another guard, the pages stay open.
class page_guard {
 public:
  /// The pages come from map_zeroed().
  page_guard(void* start, std::size_t bytes, page_access allowed, std::string message);
  ~page_guard();
  page_guard(const page_guard&) = delete;
  page_guard& operator=(const page_guard&) = delete;

  /// Null unless `address` is in its pages.
  const std::string* message_for(const void* address) const;

 private:
  void* start_;
  std::size_t bytes_;
  std::string message_;
  std::atomic<const page_guard*>* entry_ = nullptr;
};

/// Returns only if no guard covers `address`.
void end_if_guarded(const void* address);

// Each system has its own of these two.

/// Makes a bad access call end_if_guarded(). False if the system refuses.
bool handle_faults();
void protect(void* start, std::size_t bytes, page_access allowed);

}  // namespace par::detail::os
