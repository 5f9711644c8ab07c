// An allocation that tracks the elements of a par::vector.
#include "base/text.hpp"
#include "device/backend.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/allocation.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace par::detail {

void allocation::track_elements(std::byte* data, bool has_own_pages, std::size_t nested_size) {
  host_.use(data, has_own_pages);
  if (nested_size > 0) nest_ = std::make_unique<nest>(data, bytes_ / nested_size, nested_size);
  host_current_ = contents_ == contents::written;
  host_lacks_zeros_ = contents_ == contents::zero;
  if (!host_current_) return;
  readable.store(data, std::memory_order_relaxed);
  writable.store(data, std::memory_order_relaxed);
}

void allocation::start_beside(allocation& source, std::size_t kept, std::span<const std::byte> filler) {
  // Another thread may have evicted it just now.
  replica* const from = source.any_current();
  queue& current = this_thread().current_queue();
  if (from == nullptr) {
    std::byte* const host = fetch(intent::overwrite);
    std::memmove(host, source.fetch(intent::read), kept);
    for (std::size_t at = kept; at < bytes_; at += filler.size()) std::memcpy(host + at, filler.data(), filler.size());
    contents_ = contents::written;
    return;
  }
  device_queue& on = &current.device() == &from->device() ? *current.with_memory() : from->home();
  std::array<allocation*, 2> locked{this, &source};
  std::ranges::sort(locked);
  placement both{locked};
  replica& to = place(on, intent::overwrite, both);
  from->order(on, false);
  if (kept > 0) on.copy(to.data, from->data, kept);
  if (kept > 0) sources_ = source.sources_;

  // Each copy doubles the filler, so this needs no kernel.
  std::byte* const tail = to.data + kept;
  const std::size_t tail_bytes = bytes_ - kept;
  if (tail_bytes > 0) to.upload(on, kept, filler.data(), row_layout::packed(filler.size()));
  for (std::size_t done = filler.size(); done < tail_bytes; done *= 2) {
    on.copy(tail + done, tail, std::min(done, tail_bytes - done));
  }
  on.note_sources(sources_);
  const mark done = on.advance();
  source.commit(*from, done, nullptr);
  commit(to, done, &sources_);
  this_thread().note_use(on);
}

void allocation::retire() noexcept {
  close_host();
  for (replica& copy : replicas_) free(copy);
  replicas_.clear();
  host_.let_go();
  host_current_ = false;
  contents_ = contents::written;
  is_retired_ = true;
}

void allocation::refuse_if_retired() const {
  if (!is_retired_) return;
  throw error(
      "par: a view or a recording still uses a par::vector that has changed size since. Take the view, or make the "
      "recording, again after the change");
}

void allocation::measure_nest(intent purpose, const placement& launch) {
  // While the host is shut out, nothing in it can have changed or been given a view.
  const bool is_packed = any_current() != nullptr;
  if (is_packed && (purpose == intent::read || !is_open())) return;
  fetch(intent::read);
  const std::size_t needed = nest_->measure(purpose != intent::read, launch.locked);
  if (needed == bytes_) return;
  for (replica& copy : replicas_) free(copy);
  replicas_.clear();
  bytes_ = needed;
}

}  // namespace par::detail
