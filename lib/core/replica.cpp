#include "core/replica.hpp"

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
  on.order_after(writer);
  if (!writing) return;
  for (const mark reader : readers) on.order_after(reader);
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

void replica::upload(device_queue& on, std::size_t offset, const void* from, std::size_t bytes) {
  order(on, true);
  on.upload(data + offset, from, bytes);
  note_use(on.advance(), true);
  uploaded += static_cast<std::int64_t>(bytes);
}

void replica::download(void* to, std::size_t offset, std::size_t bytes) const {
  home().download(to, data + offset, bytes);
  downloaded += static_cast<std::int64_t>(bytes);
}

}  // namespace detail
}  // namespace par
