// Turns a use of some pages into a message.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include <par/config.hpp>

namespace par::detail::os {

enum class page_access : std::uint8_t { none, read, all };

/// While it lives, an access that is not allowed prints the message and ends the process with status 1. With no
/// message, the guard opens and remembers it. If the system has no room for another guard, the pages stay open.
class page_guard : immovable {
 public:
  /// They are whole pages, which may be read and written.
  page_guard(void* start, std::size_t bytes, page_access allowed, std::string message = {});
  ~page_guard();

  /// False unless `address` is in its pages.
  bool handle_fault(const void* address) const;
  page_access allowed() const { return allowed_; }
  bool was_crossed() const { return crossed_; }

 private:
  void* start_;
  std::size_t bytes_;
  page_access allowed_;
  std::string message_;
  mutable std::atomic<bool> crossed_{false};
  std::atomic<const page_guard*>* entry_ = nullptr;
};

/// True if a guard has dealt with it, so that the access can be made again.
bool handle_guarded(const void* address);

// Each system has its own of these two.

/// Makes a bad access call handle_guarded(). A test framework may have put its own handler in
/// front since the last call. False if the system refuses.
bool handle_faults();
void protect(void* start, std::size_t bytes, page_access allowed);

}  // namespace par::detail::os
