// PAR_PROFILE: where the time and the bytes went, by source line. Without it these calls do next to nothing.
#pragma once

#include "core/queue.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <source_location>
#include <string_view>

namespace par::detail {

class allocation;

namespace profile {

struct row;

/// Kept in each allocation.
struct array_history {
  /// The last loop that used it, which its downloads are charged to.
  row* last_loop = nullptr;
  int uploads = 0, downloads = 0;
  bool evicted = false;
  /// It was passed as a vector or a span.
  std::atomic<bool> lent{false};
};

/// One launch, from the moving of its arrays to the queueing of its work. It is also an NVTX range.
class scope {
 public:
  scope(const std::source_location& where, queue& on, index_t launches = 1);
  ~scope();
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;

  /// The arrays are in place, so the work's own time starts.
  void start() {
    if (row_ != nullptr) start_ = on_.now();
  }

 private:
  queue& on_;
  row* row_ = nullptr;
  row* outer_ = nullptr;
  std::unique_ptr<stamp> start_;
};

bool is_active();
/// How the innermost scope's work was launched.
void note_shape(std::string_view shape);

// The array is locked.
void note_use(allocation& array);
void note_upload(allocation& array);
void note_download(allocation& array);
void note_partial_transfer(allocation& array, std::size_t to_device, std::size_t to_host);
void note_eviction(allocation& array);
void note_spill(allocation& array);

/// Waits for the timings that are still on a device.
void collect() noexcept;
void print();

}  // namespace profile
}  // namespace par::detail
