// PAR_PROFILE: where the time and the bytes went, by source line. Without it these calls do next to nothing.
#pragma once

#include "device/queue.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>

namespace par::detail::profile {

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

/// An array, as far as the profile knows it.
class traced_array {
 public:
  virtual std::size_t bytes() const = 0;
  /// For messages: `array "a" (4 KiB)`.
  virtual std::string describe() const = 0;
  array_history history;

 protected:
  ~traced_array() = default;
};

/// One launch, from the moving of its arrays to the queueing of its work. It is also an NVTX range.
class scope : immovable {
 public:
  scope(const std::source_location& where, queue& on, index_t launches = 1);
  ~scope();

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
/// After the last piece.
void note_streaming(index_t pieces);
/// Why par::automatic() sent the innermost scope's work where it did.
void note_reason(std::string_view reason);
/// For a scope that learns only afterwards how many it has made.
void note_launches(index_t launches);
/// The compiler has not shown which members of an object the loop uses.
void note_whole_object();
/// The fast path is allowed, but its kernels keep the closure on the stack.
void note_closure_on_stack();
/// The loop can write an array that is far smaller than its space, so its indices may be taking turns there.
void note_crowded(const traced_array& array, index_t indices);
/// The arrays of a loop of that many indices have the shapes of a product.
void note_like_product(index_t indices);

// The array is locked.
void note_use(traced_array& array);
void note_upload(traced_array& array);
void note_download(traced_array& array);
void note_partial_transfer(traced_array& array, std::size_t to_device, std::size_t to_host);
void note_eviction(traced_array& array);
void note_spill(traced_array& array);

}  // namespace par::detail::profile
