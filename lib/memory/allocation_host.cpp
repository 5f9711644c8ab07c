// An allocation's copy on the host: making it current, opening it to handles, and having the simulator guard it.
#include "base/text.hpp"
#include "device/backend.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/allocation.hpp"

#include <par/error.hpp>

#include <cstring>
#include <utility>

namespace par::detail {

std::byte* allocation::reach(const access& wanted) {
  if (mode.guard != nullptr) require_host_access(text("host access to ", describe()), hold_it_by_value);
  if (is_device_only()) {
    throw error(text("par: ", describe(), " is device memory, which the host cannot index. Use get(), set(), ",
                     "to_vector() or par::copy, or another kind of memory"));
  }
  return open_on_host(wanted.writable ? intent::write : intent::read) + reference{wanted.data}.offset();
}

std::byte* allocation::open_on_host(intent purpose) {
  const bool writing = purpose != intent::read;
  if (std::byte* const open = (writing ? writable : readable).load(std::memory_order_acquire)) return open;

  const std::scoped_lock lock(mutex);
  if (is_foreign()) refuse_move();
  std::byte* const host = fetch(purpose);
  if (purpose != intent::overwrite) throw_failure_in(sources_);
  sources_.clear();
  launches_since_host_ = 0;
  if (host_.is_repacked()) note_user(nullptr);
  if (writing) {
    contents_ = contents::written;
    for (replica& copy : replicas_) copy.current = false;
  }
  // Loops on the CPU may use device memory, but its handles stay shut.
  if (is_device_only()) return host;
  if (writing) writable.store(host, std::memory_order_release);
  readable.store(host, std::memory_order_release);
  return host;
}

std::byte* allocation::host_address() {
  const std::scoped_lock lock(mutex);
  refuse_if_retired();
  return host_.get();
}

void allocation::bring_to_host() {
  const std::scoped_lock lock(mutex);
  fetch(intent::read);
  throw_failure_in(sources_);
}

void allocation::close_for_writing() {
  writable.store(nullptr, std::memory_order_release);
  gave_pointer.store(false, std::memory_order_relaxed);
}

void allocation::close_host() {
  readable.store(nullptr, std::memory_order_release);
  close_for_writing();
}

void allocation::guard_host(bool loop_writes, const std::source_location& where) {
  const os::page_access allowed = loop_writes ? os::page_access::none : os::page_access::read;
  if (history.lent || !host_.allows_more_than(allowed) || in_place() != nullptr) return;
  // Handles must now come through fetch(), which lifts the guard.
  loop_writes ? close_host() : close_for_writing();
  if (is_borrowed()) {
    return host_.watch(allowed, text("par: the owner of ", describe(), loop_writes ? " used" : " changed",
                                     " it after the loop at ", place_text(where), ", while a view still held it. Call ",
                                     "par::synchronize() or the view's flush() first, or let the view end"));
  }
  host_.guard(allowed, kept_pointer_text(describe(), where, allowed),
              nest_ ? nest_->inner_pages() : std::vector<std::span<std::byte>>());
}

void allocation::watch_host(const backend& device, bool device_writes, const char* operation) {
  const os::page_access allowed = device_writes ? os::page_access::none : os::page_access::read;
  if (device.facts.gpu || !host_.allows_more_than(allowed) || in_place() != nullptr) return;
  host_.watch(allowed, text("par: a pointer or reference into ", describe(), " was kept across ", operation,
                            " and then ", device_writes ? "used" : "written through",
                            ", which the device does not see; take it again afterwards"));
}

std::byte* allocation::fetch(intent purpose) {
  refuse_if_retired();
  try {
    std::byte* const host = host_.get();
    if (std::exchange(host_lacks_zeros_, false) && contents_ == contents::zero) std::memset(host, 0, bytes_);
    const replica* const source = is_on_host() || purpose == intent::overwrite ? nullptr : any_current();
    const replica* const same = in_place();
    const bool downloads = source != nullptr && source != same;
    if (same != nullptr) same->wait(downloads || purpose != intent::read);
    if (downloads) {
      nest_ ? nest_->download(*source) : source->download(host, 0, host_.rows());
      profile::note_download(*this);
    } else if (source != nullptr && source->where == region::unified) {
      source->home().migrate(host, bytes_, direction::to_host);
    }
    host_current_ = true;
    return host;
  } catch (...) {
    rethrow_while(text("bringing ", describe(), " to the host"));
  }
}

}  // namespace par::detail
