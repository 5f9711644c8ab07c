// An allocation's copies on devices.
#include "base/text.hpp"
#include "device/backend.hpp"
#include "device/device_names.hpp"
#include "device/failures.hpp"
#include "memory/allocation.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace par::detail {
namespace {

constinit std::atomic<std::uint64_t> use_clock{0};
/// A GPU that shares the CPU's memory does not cache what it uses in place, so data that stays with it moves over.
constexpr int most_launches_in_place = 4;
/// Asking the system for its free memory takes longer than a smaller array's loop.
constexpr std::size_t least_checked_bytes = std::size_t{1} << 20;

[[noreturn]] void refuse_room(backend& device, std::size_t bytes, bool may_use_host) {
  const std::string host =
      may_use_host ? text("The host, with ", bytes_text(os::memory_available()), " free, could not stand in")
                   : "The host does not stand in for memory::device";
  throw out_of_memory(text("par: out of memory on ", device.facts.name, ": ", bytes_text(bytes), " wanted, ",
                           bytes_text(ledger::of(device).held()), " held by arrays, ", bytes_text(device.memory_free()),
                           " free, and the limit is ", bytes_text(ledger::of(device).limit()), ". ", host,
                           ". Check the array's size, or work on it in parts"));
}

}  // namespace

std::uint64_t next_use_time() {
  // Two threads may get the same time, which does no harm and spares a locked instruction.
  const std::uint64_t now = use_clock.load(std::memory_order_relaxed) + 1;
  use_clock.store(now, std::memory_order_relaxed);
  return now;
}

replica* allocation::find(const backend& device) {
  const auto found = std::ranges::find(replicas_, &device, [](const replica& copy) { return &copy.device(); });
  return found != replicas_.end() ? &*found : nullptr;
}

replica* allocation::in_place() {
  const auto found = std::ranges::find_if(replicas_, &replica::is_in_place);
  return found != replicas_.end() ? &*found : nullptr;
}

replica* allocation::any_current() {
  const auto found = std::ranges::find_if(replicas_, &replica::current);
  return found != replicas_.end() ? &*found : nullptr;
}

std::size_t allocation::device_bytes(const backend& device) {
  const replica* const copy = find(device);
  return copy != nullptr && copy->where == region::device ? bytes() : 0;
}

bool allocation::is_ready_for(const backend& device) {
  const replica* const copy = find(device);
  return copy != nullptr ? copy->current || copy->is_in_place() : wants_in_place(device);
}

bool allocation::can_stream_to(const backend& device) {
  const replica* const copy = find(device);
  if (is_device_only() || host_.rows().has_gaps() || (copy != nullptr && copy->exposed)) return false;
  return !is_ready_for(device);
}

replica& allocation::place(device_queue& on, intent purpose) {
  const std::array<allocation*, 1> locked{this};
  placement alone{locked};
  return place(on, purpose, alone);
}

replica& allocation::place(device_queue& on, intent purpose, placement& launch) {
  refuse_if_retired();
  if (nest_) measure_nest(purpose, launch);
  replica* copy = find(on.device());
  if (copy == nullptr) {
    copy = &add_replica(on, launch);
  } else if (!copy->exposed && !nest_) {
    const bool stays_with_device =
        copy->where == region::shared && kind_ != memory::mapped && ++launches_since_host_ == most_launches_in_place;
    if (copy->where == region::host || stays_with_device) promote(*copy, on, launch);
  }
  if (!copy->current && purpose != intent::overwrite) refresh(*copy, on);
  copy->order(on, purpose != intent::read);
  if (copy->where == region::host) profile::note_spill(*this);
  last_use_.store(next_use_time(), std::memory_order_relaxed);
  single_writes_ = 0;
  note_user(&on);
  return *copy;
}

void allocation::prefetch(device_queue& on) {
  // The host may still write through its pointer, so the values have to wait for the loop.
  if (gave_pointer.load(std::memory_order_relaxed)) return;
  place(on, intent::read);
  watch_host(on.device(), false, "prefetch()");
}

void allocation::commit(replica& copy, mark use, const lineage* written_from) {
  copy.note_use(use, written_from != nullptr);
  if (written_from == nullptr) return;
  for (replica& other : replicas_) other.current = &other == &copy;
  contents_ = contents::written;
  host_current_ = false;
  sources_ = *written_from;
  close_host();
}

void allocation::take_unified_memory(device_queue& on) {
  // Without concurrent access, any kernel of the process could make the host's a[i] a fault.
  const device_facts& facts = on.device().facts;
  if (!facts.unified_memory || !facts.concurrent_managed_access || bytes_ == 0) return;
  replicas_.reserve(1);
  replica copy;
  copy.where = region::unified;
  copy.data = on.allocate(bytes_, region::unified);
  if (copy.data == nullptr) refuse_room(on.device(), bytes_, true);
  copy.writer = on.advance();
  replica& only = replicas_.emplace_back(std::move(copy));
  host_.use(only.data);
  on.zero(only.data, bytes_);
  only.writer = on.advance();
}

bool allocation::wants_in_place(const backend& device) const {
  if (kind_ == memory::mirrored || kind_ == memory::device) return false;
  return (kind_ == memory::mapped || (device.facts.shares_host_memory && host_current_)) && host_.can_be_shared();
}

replica& allocation::add_replica(device_queue& on, placement& launch) {
  replicas_.reserve(replicas_.size() + 1);
  replica copy;
  if (is_foreign()) refuse_move();
  if (wants_in_place(on.device()) && in_place() == nullptr) {
    host_.prefer_own_pages();
    copy.where = region::shared;
    copy.data = on.share(host_.get(), bytes_);
  }
  if (copy.data == nullptr) {
    copy.where = region::device;
    copy.data = ledger::of(on.device()).take(on, *this, launch);
  }
  if (copy.data == nullptr) {
    copy.where = region::host;
    const bool host_has_room = bytes_ < least_checked_bytes || bytes_ <= os::memory_available();
    if (!is_device_only() && host_has_room) copy.data = on.allocate(bytes_, region::host);
    if (copy.data == nullptr) refuse_room(on.device(), bytes_, !is_device_only());
  }
  copy.writer = on.advance();
  note_place(copy);
  return replicas_.emplace_back(std::move(copy));
}

void allocation::promote(replica& slow, device_queue& on, placement& launch) {
  replica better;
  better.data = ledger::of(on.device()).take(on, *this, launch);
  if (better.data == nullptr) return;
  better.writer = on.advance();
  try {
    if (slow.current) {
      slow.order(on, false);
      on.copy(better.data, slow.data, bytes_);
      better.writer = on.advance();
      better.current = true;
      slow.note_use(better.writer, false);
    }
  } catch (...) {
    free(better);
    throw;
  }
  std::swap(slow, better);
  free(better);
  note_place(slow);
}

void allocation::note_place(const replica& copy) const {
  if (copy.device().facts.gpu) name_device_memory(copy.data, bytes_, name());
}

void allocation::refresh(replica& stale, device_queue& on) {
  if (stale.is_in_place()) {
    if (!is_on_host()) fetch(intent::read);
    if (stale.where == region::unified) on.migrate(stale.data, bytes_, direction::to_device);
  } else if (contents_ == contents::written) {
    const std::byte* const host = fetch(intent::read);
    nest_ ? nest_->upload(stale, on) : stale.upload(on, 0, host, host_.rows());
    profile::note_upload(*this);
  } else if (contents_ == contents::zero) {
    stale.order(on, true);
    on.zero(stale.data, bytes_);
    stale.note_use(on.advance(), true);
  }
  stale.current = true;
  // The host's next write has to make this copy stale.
  close_for_writing();
}

void allocation::swap_memory(allocation& other) noexcept {
  for (const replica& copy : replicas_) ledger::of(copy.device()).trade(*this, other);
  for (const replica& copy : other.replicas_) {
    if (find(copy.device()) == nullptr) ledger::of(copy.device()).trade(*this, other);
  }
  close_host();
  other.close_host();
  host_.swap(other.host_);
  bytes_ = other.bytes_.exchange(bytes_);
  std::swap(replicas_, other.replicas_);
  std::swap(contents_, other.contents_);
  std::swap(host_current_, other.host_current_);
  std::swap(sources_, other.sources_);
}

bool allocation::can_evict(const backend& device) {
  const replica* const copy = find(device);
  return copy != nullptr && !copy->exposed && !is_device_only();
}

void allocation::evict(backend& device) {
  replica* const copy = find(device);
  if (copy == nullptr || copy->where != region::device) return;
  if (copy->current && !is_on_host()) fetch(intent::read);
  if (copy->exposed) return;
  free(*copy);
  replicas_.erase(replicas_.begin() + (copy - replicas_.data()));
}

void allocation::free(replica& copy) noexcept {
  if (copy.where == region::device) ledger::of(copy.device()).give_back(*this);
  try {
    device_queue& on = copy.home();
    if (copy.where == region::shared || copy.where == region::foreign) {
      // Its owner may reuse it as soon as this returns.
      copy.wait(true);
      if (copy.where == region::shared) on.unshare(host_.get());
      return;
    }
    copy.order(on, true);
    on.free(copy.data, bytes_, copy.where);
    on.advance();
  } catch (const kernel_error&) {
    log_unless_seen(std::current_exception());
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): after fork or shutdown, the memory is gone already
  }
}

}  // namespace par::detail
