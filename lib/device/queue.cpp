#include "device/queue.hpp"

#include "base/process.hpp"
#include "device/backend.hpp"

#include <algorithm>

namespace par::detail {

void queue::wait() {
  const std::uint64_t target = submitted_.load(std::memory_order_acquire);
  if (has_finished(target)) return;
  drain();
  note_finished(target);
}

void queue::note_finished(std::uint64_t sequence) {
  collect_failures();
  std::uint64_t finished = finished_.load(std::memory_order_acquire);
  while (finished < sequence && !finished_.compare_exchange_weak(finished, sequence, std::memory_order_acq_rel)) {
  }
}

void queue::order_after(mark earlier) {
  if (earlier.on == nullptr || earlier.on == this || earlier.on->has_finished(earlier.sequence)) return;
  const std::scoped_lock lock(followed_mutex_);
  std::uint64_t& covered = followed_[earlier.on];
  if (earlier.sequence <= covered) return;
  const std::uint64_t tail = earlier.on->next_sequence() - 1;
  follow(*earlier.on);
  covered = tail;
}

void queue::note_sources(const lineage& work) {
  for (const interval& each : work.intervals()) {
    if (each.on == this) continue;
    const std::scoped_lock lock(bookkeeping());
    sources_.add(each);
    sources_needed_by_ = next_sequence();
  }
}

lineage queue::sources() {
  if (sources_needed_by_ == 0) return {};
  const std::scoped_lock lock(bookkeeping());
  return sources_;
}

void queue::forget_sources(std::uint64_t sequence) {
  if (sources_needed_by_ == 0) return;
  const std::scoped_lock lock(bookkeeping());
  if (sources_needed_by_ > sequence) return;
  sources_.clear();
  sources_needed_by_ = 0;
}

queue_lease queue::hold() {
  ++users_;
  return queue_lease(this);
}

void queue_returner::operator()(queue* lent) const noexcept {
  if (--lent->users_ == 0) lent->device().take_back(*lent);
}

void device_queue::transfer(std::byte* to, const std::byte* from, const row_layout& rows, direction way) {
  for (std::size_t start = 0; start < rows.span(); start += rows.pitch) {
    if (way == direction::to_device) {
      upload(to + start, from + start, rows.row_bytes);
    } else {
      download(to + start, from + start, rows.row_bytes);
    }
  }
}

void device_queue::repeat(std::span<const replay_step> steps, index_t times, std::unique_ptr<replay_cache>& /*cache*/) {
  for (; times > 0; --times) {
    for (const replay_step& step : steps) run(*step.job, *step.closure);
  }
}

}  // namespace par::detail
