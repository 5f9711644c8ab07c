// Reading and writing part of an allocation without moving the rest.
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/allocation.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace par::detail {

void allocation::read(std::size_t offset, void* to, std::size_t bytes) {
  refuse_if_retired();
  if (contents_ != contents::written) {
    std::memset(to, 0, bytes);
  } else if (host_current_) {
    std::memmove(to, host_.get() + offset, bytes);
  } else if (any_current()->is_in_place()) {
    any_current()->wait(false);
    std::memmove(to, host_.get() + offset, bytes);
  } else {
    any_current()->download(to, offset, row_layout::packed(bytes));
    profile::note_partial_transfer(*this, 0, bytes);
  }
  throw_failure_in(sources_);
}

void allocation::write(std::size_t offset, const void* from, std::size_t bytes) {
  refuse_if_retired();
  if (host_.is_repacked()) note_user(nullptr);
  if (!host_current_ && any_current() == nullptr) {
    // It is nowhere yet. Starting on the host would make the next loop upload all of it.
    device_queue* const on = this_thread().current_queue().with_memory();
    if (on != nullptr && in_place() == nullptr && !wants_in_place(on->device())) {
      replica& copy = place(*on, bytes == bytes_ ? intent::overwrite : intent::write);
      copy.upload(*on, offset, from, row_layout::packed(bytes));
      return commit(copy, copy.writer, &sources_);
    }
    fetch(intent::read);
  }
  if (replica* const same = in_place(); same != nullptr && (same->current || host_current_)) {
    same->wait(true);
    std::memmove(host_.get() + offset, from, bytes);
    for (replica& other : replicas_) other.current &= &other == same;
    contents_ = contents::written;
    return;
  }
  // The host's copy goes last, so that a failed upload leaves it as it was.
  replica* const copy = any_current();
  if (copy != nullptr) {
    copy->upload(copy->home(), offset, from, row_layout::packed(bytes));
    for (replica& other : replicas_) other.current = &other == copy;
    profile::note_partial_transfer(*this, bytes, 0);
  }
  if (host_current_) std::memmove(host_.get() + offset, from, bytes);
  contents_ = contents::written;
}

bool allocation::is_worth_opening() {
  // About what the link carries in the time that one small transfer takes.
  constexpr std::size_t bytes_of_one_transfer = std::size_t{64} << 10;
  const std::scoped_lock lock(mutex);
  const bool is_on_cpu = replicas_.empty() && this_thread().current_queue().with_memory() == nullptr;
  return is_on_cpu || ++single_writes_ * bytes_of_one_transfer >= bytes_;
}

void allocation::copy_from(allocation& source, std::size_t source_offset, std::size_t offset, std::size_t bytes) {
  refuse_if_retired();
  replica* const from = source.any_current();
  const bool whole = bytes == bytes_;
  const replica* const target = from != nullptr ? find(from->device()) : nullptr;
  // A copy is no loop, so the host's pointers have to see it.
  const bool stays_on_device = from != nullptr && (target != nullptr || !is_foreign()) && !is_open() &&
                               (whole || contents_ != contents::written || (target != nullptr && target->current));
  if (stays_on_device) {
    queue& current = this_thread().current_queue();
    device_queue& on = &current.device() == &from->device() ? *current.with_memory() : from->home();
    std::array<allocation*, 2> locked{this, &source};
    std::ranges::sort(locked);
    placement both{locked};
    replica& to = place(on, whole ? intent::overwrite : intent::write, both);
    from->order(on, false);
    on.copy(to.data + offset, from->data + source_offset, bytes);
    if (whole) sources_.clear();
    sources_.add(source.sources_);
    on.note_sources(sources_);
    const mark done = on.advance();
    source.commit(*from, done, nullptr);
    commit(to, done, &sources_);
    this_thread().note_use(on);
  } else if (source.host_current_) {
    throw_failure_in(source.sources_);
    // A whole copy that has no place yet goes where its source is.
    if (whole && any_current() == nullptr && !is_device_only()) fetch(intent::overwrite);
    write(offset, source.host_.get() + source_offset, bytes);
  } else if (source.contents_ != contents::written && contents_ != contents::written) {
    // Neither holds anything but zeros, so nothing has to move.
    contents_ = contents::zero;
    for (replica& copy : replicas_) copy.current = false;
  } else {
    copy_through_host(source, source_offset, offset, bytes);
  }
}

void allocation::copy_through_host(allocation& source, std::size_t source_offset, std::size_t offset,
                                   std::size_t bytes) {
  if (host_current_ && in_place() == nullptr) {
    std::byte* const host = host_.get();
    for (replica& copy : replicas_) copy.current = false;
    contents_ = contents::written;
    return source.read(source_offset, host + offset, bytes);
  }
  std::vector<std::byte> piece(std::min(bytes, copy_piece_bytes));
  for (std::size_t done = 0; done < bytes; done += piece.size()) {
    const std::size_t some = std::min(piece.size(), bytes - done);
    source.read(source_offset + done, piece.data(), some);
    write(offset + done, piece.data(), some);
  }
}

}  // namespace par::detail
