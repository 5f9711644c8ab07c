#include "memory/replica.hpp"

#include "device/backend.hpp"
#include "memory/pinned.hpp"

#include <par/device.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace par {
namespace {

constinit std::atomic<std::int64_t> uploaded{0}, downloaded{0};

/// A smaller transfer's time is mostly its start.
constexpr std::size_t least_timed_bytes = std::size_t{8} << 20;

void move_rows(detail::device_queue& on, std::byte* to, const std::byte* from, const detail::row_layout& rows,
               detail::direction way) {
  pin_if_asked(on, way == detail::direction::to_device ? from : to);
  const auto start = std::chrono::steady_clock::now();
  on.transfer(to, from, rows, way);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  count_transfer(way, rows.bytes());
  if (rows.bytes() < least_timed_bytes) return;
  // It may have waited for a loop, so a slow one lowers the estimate only a little.
  std::atomic<double>& rate = on.device().link_bytes_a_second;
  rate = std::max(static_cast<double>(rows.bytes()) / took.count(), 0.9 * rate);
}

}  // namespace

transfer_totals transfers() { return {uploaded, downloaded}; }

namespace detail {

void count_transfer(direction way, std::size_t bytes) {
  (way == direction::to_device ? uploaded : downloaded) += static_cast<std::int64_t>(bytes);
}

void replica::order(queue& on, bool writing) const {
  on.order_after(end_of(writer));
  if (!writing) return;
  for (const mark reader : readers) on.order_after(end_of(reader));
}

void replica::wait(bool writing) const {
  // Its queues were finished before its driver ended.
  if (device().has_shut_down) return;
  const auto wait_for = [&](mark use) {
    if (!use.on->has_finished(end_of(use).sequence)) use.on->wait();
  };
  wait_for(writer);
  if (writing) std::ranges::for_each(readers, wait_for);
}

void replica::note_use(mark use, bool wrote) {
  if (wrote) {
    writer = use;
    readers.clear();
    return;
  }
  const auto same_queue = std::ranges::find(readers, use.on, &mark::on);
  if (same_queue == readers.end()) {
    readers.push_back(use);
  } else {
    *same_queue = use;
  }
}

void replica::upload(device_queue& on, std::size_t offset, const void* from, const row_layout& rows) {
  order(on, true);
  move_rows(on, data + offset, static_cast<const std::byte*>(from), rows, direction::to_device);
  note_use(on.advance(), true);
}

void replica::download(void* to, std::size_t offset, const row_layout& rows) const {
  move_rows(home(), static_cast<std::byte*>(to), data + offset, rows, direction::to_host);
}

}  // namespace detail
}  // namespace par
