#include "core/queue.hpp"

#include <algorithm>

namespace par::detail {

void queue::wait() {
  const std::uint64_t target = submitted_.load(std::memory_order_acquire);
  std::uint64_t finished = finished_.load(std::memory_order_acquire);
  if (finished >= target) return;
  drain();
  collect_failures();
  while (finished < target && !finished_.compare_exchange_weak(finished, target, std::memory_order_acq_rel)) {
  }
}

void queue::order_after(mark earlier) {
  if (earlier.on == nullptr || earlier.on == this) return;
  const std::scoped_lock lock(leaders_mutex_);
  auto known = std::ranges::find(leaders_, earlier.on, [](const leader& each) { return each.needed.on; });
  if (known == leaders_.end()) known = leaders_.insert(known, {{earlier.on, 0}, 0});
  known->needed.sequence = std::max(known->needed.sequence, earlier.sequence);
  if (earlier.sequence <= known->covered || earlier.on->has_finished(earlier.sequence)) return;
  const std::uint64_t tail = earlier.on->next_sequence() - 1;
  follow(*earlier.on);
  known->covered = tail;
}

std::vector<mark> queue::needs() {
  const std::scoped_lock lock(leaders_mutex_);
  std::vector<mark> points;
  points.reserve(leaders_.size());
  for (const leader& each : leaders_) points.push_back(each.needed);
  return points;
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
