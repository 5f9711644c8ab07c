// An allocation's lifetime and its name.

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "memory/borrows.hpp"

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
  std::byte* const host = fill_on_host();
  for (std::size_t at = 0; at < bytes_; at += element.size()) std::memcpy(host + at, element.data(), element.size());
}

std::byte* allocation::fill_on_host() {
  std::byte* const host = fetch(intent::overwrite);
  contents_ = contents::written;
  return host;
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

}  // namespace par::detail
