#include "memory/replica.hpp"

#include "device/backend.hpp"

#include <par/device.hpp>

#include <algorithm>
#include <atomic>

namespace par {
namespace {

constinit std::atomic<std::int64_t> uploaded{0}, downloaded{0};

}  // namespace

transfer_totals transfers() { return {uploaded, downloaded}; }

namespace detail {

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
  on.transfer(data + offset, static_cast<const std::byte*>(from), rows, direction::to_device);
  note_use(on.advance(), true);
  uploaded += static_cast<std::int64_t>(rows.bytes());
}

void replica::download(void* to, std::size_t offset, const row_layout& rows) const {
  home().transfer(static_cast<std::byte*>(to), data + offset, rows, direction::to_host);
  downloaded += static_cast<std::int64_t>(rows.bytes());
}

}  // namespace detail
}  // namespace par
