// The host's side of an allocation.
#pragma once

#include "os/page_guard.hpp"

#include <cstddef>
#include <memory>
#include <string>

namespace par::detail {

/// Either the caller's memory, or zeroed memory that is taken on first use. Its address never changes.
class host_block {
 public:
  explicit host_block(std::size_t bytes, std::byte* borrowed = nullptr)
      : start_(borrowed), bytes_(bytes), borrowed_(borrowed != nullptr) {}
  ~host_block();
  host_block(const host_block&) = delete;
  host_block& operator=(const host_block&) = delete;

  /// Lifts any guard.
  std::byte* get();
  bool is_borrowed() const { return borrowed_; }

  /// False for memory that cannot be guarded, as it shares its pages.
  bool allows_more_than(os::page_access allowed) const { return mapped_ && allowed < allowed_; }
  /// Until the next get(), any other access stops the program with `message`.
  void guard(os::page_access allowed, std::string message);

 private:
  std::byte* start_;
  std::size_t bytes_;
  bool borrowed_;
  bool mapped_ = false;
  os::page_access allowed_ = os::page_access::all;
  std::unique_ptr<os::page_guard> guard_;
};

}  // namespace par::detail
