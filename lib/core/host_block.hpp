// The host's side of an allocation.
#pragma once

#include <cstddef>

namespace par::detail {

/// Either the caller's memory, or zeroed memory that is taken on first use. Its address never changes.
class host_block {
 public:
  explicit host_block(std::size_t bytes, std::byte* borrowed = nullptr)
      : start_(borrowed), bytes_(bytes), borrowed_(borrowed != nullptr) {}
  ~host_block();
  host_block(const host_block&) = delete;
  host_block& operator=(const host_block&) = delete;

  std::byte* get();
  bool is_borrowed() const { return borrowed_; }

 private:
  std::byte* start_;
  std::size_t bytes_;
  bool borrowed_;
};

}  // namespace par::detail
