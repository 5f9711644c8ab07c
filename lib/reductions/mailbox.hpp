// Where a reduction's kernel keeps its partial values, and leaves its result for the host.
#pragma once

#include "gpu/stream_queue.hpp"

#include <par/detail/reductions/reduction.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace par::detail::gpu {

/// One reduction has it at a time, from before its launch until its result is in. Mailboxes are never destroyed.
class mailbox {
 public:
  struct returner {
    void operator()(mailbox* used) const noexcept;
  };
  using lease = std::unique_ptr<mailbox, returner>;

  static lease take(stream_queue& on);

  /// Fills in the plan's memory and ticket. Needs a device::scope.
  void open(stream_queue& on, reduction_plan& plan, std::size_t value_size);
  /// For a kernel that has no partial values. Returns the ticket.
  std::uint32_t open(std::size_t value_size);
  /// Mapped memory, with an item for each 4 bytes of the largest value.
  std::uint64_t* items() const { return items_; }
  /// Waits for the result. If a thread has failed, it waits for the whole stream, and the result may never come.
  bool receive(queue& on, void* value, std::size_t value_size);

 private:
  explicit mailbox(stream_queue& on);
  /// Whether the first `words` items all have this stamp.
  bool is_stamped(std::size_t words, std::uint32_t stamp) const;

  int gpu_slot_;
  mailbox* next_spare_ = nullptr;
  std::uint64_t* items_ = nullptr;
  std::uint32_t ticket_ = 0;
  /// The counter of finished blocks, then the partial values.
  std::byte* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
  bool counter_is_zero_ = false, uses_counter_ = false;
};

}  // namespace par::detail::gpu
