// An allocation's dealings with other code: memory that it takes from it, and addresses that it hands to it.
#include "base/text.hpp"
#include "device/backend.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/borrows.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <system_error>
#include <utility>

namespace par::detail {

void allocation::take_device_memory(device_queue& on, std::byte* block) {
  replica& copy = replicas_.emplace_back();
  copy.data = block;
  copy.where = region::foreign;
  copy.current = copy.exposed = true;
  copy.writer = on.advance();
  contents_ = contents::written;
}

void allocation::keep(std::shared_ptr<const void> owner) {
  if (!owner) return;
  const std::scoped_lock lock(mutex);
  // The first holds the memory. Keeping each one that joins later would grow without end.
  if (!owner_) owner_ = std::move(owner);
}

bool allocation::overlaps(const allocation& other) const {
  const auto meets_other = [&](const replica& own) {
    return std::ranges::any_of(other.replicas_, [&](const replica& theirs) {
      return std::less{}(own.data, theirs.data + other.bytes_) && std::less{}(theirs.data, own.data + bytes_);
    });
  };
  return host_.overlaps(other.host_) || std::ranges::any_of(replicas_, meets_other);
}

bool allocation::is_foreign() const { return !replicas_.empty() && replicas_.front().where == region::foreign; }

void allocation::refuse_move() const {
  const device_facts& home = replicas_.front().device().facts;
  throw error(text("par: ", describe(), " is borrowed from ", home.name, " (", home.id,
                   ") and cannot leave it. Run the loop there, or par::copy the values into an array"));
}

std::byte* allocation::expose(device_queue& on, bool writing) {
  replica& copy = place(on, writing ? intent::write : intent::read);
  copy.exposed = true;
  on.note_sources(sources_);
  commit(copy, on.advance(), writing ? &sources_ : nullptr);
  watch_host(on.device(), writing, "device_data()");
  on.expose(copy.data, bytes_);
  return copy.data;
}

void allocation::note_user(const queue* on) {
  if (is_borrowed() && !habit.lasts_one_loop && !is_device_only()) note_borrow_user(*this, {this_thread().id, on});
}

void allocation::hand_back() {
  fetch(intent::write);
  contents_ = contents::written;
  for (replica& copy : replicas_) copy.current = false;
  if (host_.is_repacked()) close_host();
  host_.give_back();
  forget_borrow_users(*this);
}

void allocation::flush() {
  // The owner of borrowed memory may change it now, and the next loop has to see that.
  if (is_borrowed()) {
    open_on_host(intent::write);
    if (habit.lasts_one_loop) return;
  } else if (kind_ != memory::device) {
    bring_to_host();
  }
  const std::scoped_lock lock(mutex);
  if (kind_ == memory::device) {
    for (const replica& copy : replicas_) copy.wait(true);
    throw_failure_in(sources_);
  }
  if (host_.is_repacked()) close_host();
  try {
    host_.give_back();
    host_.save();
  } catch (const std::system_error& failure) {
    throw error(text("par: cannot write the file \"", name(), "\": ", failure.code().message(),
                     ". The view still holds the values"));
  }
}

}  // namespace par::detail
