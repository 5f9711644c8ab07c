// An allocation's lifetime, and its host side.
#include "memory/allocation.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/backend.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/borrow_registry.hpp"
#include "memory/file.hpp"
#include "memory/hand_back.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace par::detail {

allocation::allocation(std::size_t bytes, contents initial, memory kind)
    : control(true), host_(bytes), bytes_(bytes), kind_(kind), contents_(initial), host_current_(false) {
  if (kind == memory::mapped) host_.prefer_own_pages();
}

allocation::allocation(borrowed_memory borrowed, contents initial, memory kind)
    : control(true),
      host_(std::move(borrowed)),
      bytes_(host_.bytes()),
      kind_(kind),
      contents_(initial),
      host_current_(initial == contents::written) {}

void allocation::last_one_loop(bool is_writable) {
  habit.lasts_one_loop = true;
  readable.store(host_.get(), std::memory_order_relaxed);
  if (is_writable) writable.store(host_.get(), std::memory_order_relaxed);
}

void allocation::start_with(std::span<const std::byte> element) {
  const std::scoped_lock lock(mutex);
  std::byte* const host = fetch(intent::overwrite);
  for (std::size_t at = 0; at < bytes_; at += element.size()) std::memcpy(host + at, element.data(), element.size());
  contents_ = contents::written;
}

void allocation::end() noexcept {
  // Another thread may be moving it out to make room.
  const std::scoped_lock lock(mutex);
  if (is_borrowed()) {
    try {
      if (!is_on_host()) fetch(intent::read);
      host_.give_back();
    } catch (...) {
      log_unless_seen(std::current_exception());
    }
  }
  for (replica& copy : replicas_) free(copy);
  if (!is_borrowed() || habit.lasts_one_loop) return;
  forget_borrow_users(*this);
  host_.is_file() ? forget_file(*this) : forget_borrow(*this);
}

allocation_ptr allocation::try_retain() noexcept {
  long handles = handles_.load(std::memory_order_relaxed);
  while (handles > 0 && !handles_.compare_exchange_weak(handles, handles + 1, std::memory_order_relaxed)) {
  }
  return allocation_ptr(handles > 0 ? this : nullptr);
}

void allocation::release() noexcept {
  if (handles_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  end();
  delete this;
}

void allocation_releaser::operator()(allocation* counted) const noexcept { counted->release(); }

allocation* allocation_of(reference handle) {
  return has_control(handle) && handle.owner->counted ? static_cast<allocation*>(handle.owner) : nullptr;
}

void allocation::set_name(std::string_view name) {
  const std::scoped_lock lock(mutex);
  {
    const std::scoped_lock naming(bookkeeping());
    name_ = name;
  }
  for (const replica& copy : replicas_) note_place(copy);
}

std::string allocation::name() const {
  const std::scoped_lock lock(bookkeeping());
  return name_;
}

std::string allocation::describe() const {
  const std::string known_as = name();
  if (!known_as.empty()) return text("array \"", known_as, "\" (", bytes_text(bytes_), ')');
  return text(is_borrowed() ? "borrowed memory (" : "an unnamed array (", bytes_text(bytes_), ')');
}

std::byte* allocation::reach(const access& wanted) {
  if (mode.barred != host_bar::none) require_host_access(text("host access to ", describe()), hold_it_by_value);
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
  host_.guard(allowed, text("par: a pointer, reference or iterator into ", describe(), " was kept across the loop at ",
                            place_text(where), " and then ", loop_writes ? "used" : "written through",
                            ". It lasts only until the next loop that uses the array; take it again after the loop\n"));
}

void allocation::watch_host(const backend& device, bool device_writes, const char* operation) {
  const os::page_access allowed = device_writes ? os::page_access::none : os::page_access::read;
  if (device.facts.gpu || !host_.allows_more_than(allowed) || in_place() != nullptr) return;
  host_.watch(allowed, text("par: a pointer or reference into ", describe(), " was kept across ", operation,
                            " and then ", device_writes ? "used" : "written through",
                            ", which the device does not see; take it again afterwards"));
}

bool allocation::overlaps(const allocation& other) const {
  const auto meets_other = [&](const replica& own) {
    return std::ranges::any_of(other.replicas_, [&](const replica& theirs) {
      return std::less{}(own.data, theirs.data + other.bytes_) && std::less{}(theirs.data, own.data + bytes_);
    });
  };
  return host_.overlaps(other.host_) || std::ranges::any_of(replicas_, meets_other);
}

std::byte* allocation::fetch(intent purpose) {
  try {
    std::byte* const host = host_.get();
    const replica* const source = is_on_host() || purpose == intent::overwrite ? nullptr : any_current();
    const replica* const same = in_place();
    const bool downloads = source != nullptr && source != same;
    if (same != nullptr) same->wait(downloads || purpose != intent::read);
    if (downloads) {
      source->download(host, 0, host_.rows());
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

replica* allocation::in_place() {
  const auto found = std::ranges::find_if(replicas_, &replica::is_in_place);
  return found != replicas_.end() ? &*found : nullptr;
}

replica* allocation::any_current() {
  const auto found = std::ranges::find_if(replicas_, &replica::current);
  return found != replicas_.end() ? &*found : nullptr;
}

}  // namespace par::detail
