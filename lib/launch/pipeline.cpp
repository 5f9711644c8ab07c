#include "launch/pipeline.hpp"

#include "base/pool.hpp"
#include "base/process.hpp"
#include "base/rounding.hpp"
#include "device/backend.hpp"
#include "device/failures.hpp"
#include "memory/pinned.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cstring>

namespace par::detail {
namespace {

/// A row keeps its place within this many bytes, so that it is as well aligned as in the whole array.
constexpr std::size_t kept_alignment = 256;
constexpr std::size_t bytes_for_one_thread = std::size_t{128} << 10;
constexpr index_t pieces_read_ahead = 4;

std::size_t in_buffer(const byte_span& touched, std::size_t byte) {
  return byte - touched.begin / kept_alignment * kept_alignment;
}

std::size_t buffer_bytes(std::size_t window) { return (window / kept_alignment + 2) * kept_alignment; }

/// Where the device has no room left, the buffer lies in host memory, as any other array would.
allocation_ptr make_buffer(const std::string& name, std::size_t bytes, device_queue& on) {
  const auto place_as = [&](memory kind) {
    allocation_ptr buffer(new allocation(bytes, contents::undefined, kind));
    buffer->set_name(name);
    const std::scoped_lock lock(buffer->mutex);
    buffer->place(on, intent::overwrite);
    return buffer;
  };
  try {
    return place_as(memory::device);
  } catch (const out_of_memory&) {
    return place_as(memory::mirrored);
  }
}

}  // namespace

/// Pinning takes longer than a piece does, so it is kept for the next launch.
struct pipeline::copy_channels {
  device_queue &up, &down;
  std::byte* pinned = nullptr;
  std::size_t pinned_bytes = 0;

  /// Under bookkeeping().
  using spares = std::multimap<const backend*, copy_channels*>;

  static copy_channels* take(backend& device) {
    auto& spare = immortal<spares>();
    std::unique_lock lock(bookkeeping());
    if (const auto found = spare.extract(&device)) return found.mapped();
    lock.unlock();
    return new copy_channels{*device.lease_queue().release()->with_memory(),
                             *device.lease_queue().release()->with_memory()};
  }

  void pin(std::size_t bytes) {
    if (bytes <= pinned_bytes) return;
    if (pinned != nullptr) up.free(std::exchange(pinned, nullptr), std::exchange(pinned_bytes, 0), region::host);
    pinned = up.allocate(bytes, region::host);
    if (pinned == nullptr) refuse_host_memory(bytes);
    pinned_bytes = bytes;
  }
};

void pipeline::copy_channels_returner::operator()(copy_channels* used) const noexcept {
  const std::scoped_lock lock(bookkeeping());
  immortal<copy_channels::spares>().emplace(&used->up.device(), used);
}

pipeline::pipeline(const stream_plan& plan, device_queue& on)
    : plan_(plan),
      on_(on),
      pieces_(parts_in(plan.cuts.space->size(), plan.positions)),
      channels_(copy_channels::take(on.device())) {
  make_slots();
  open_arrays();
}

pipeline::~pipeline() {
  for (queue* const each : {&channels_->up, &on_, &channels_->down}) {
    try {
      each->advance();
      each->wait();
    } catch (...) {
      log_unless_seen(std::current_exception());
    }
  }
}

void pipeline::make_slots() {
  slots_.resize(std::min(pieces_, pieces_in_flight));
  for (slot& each : slots_) {
    for (const streamed_array& moved : plan_.arrays) {
      each.staging.push_back({make_buffer(moved.array->name(), buffer_bytes(plan_.window_of(moved)), channels_->up)});
    }
  }
}

void pipeline::open_arrays() {
  std::size_t wanted = 0;
  for (const streamed_array& moved : plan_.arrays) {
    // The old values may be given up only later, once nothing can go wrong before the loop.
    std::byte* const start = moved.overwrites ? moved.array->host_address() : moved.array->open_on_host(intent::read);
    const byte_span all = moved.bytes_of({0, static_cast<index_t>(moved.rows.count)}, 0);
    pin_if_asked(on_, start + all.begin);
    hosts_.push_back({start, on_.is_pinned(start + all.begin) && on_.is_pinned(start + all.end - 1)});
    const std::size_t ways = (moved.overwrites ? 0 : 1) + (moved.writes ? 1 : 0);
    if (!hosts_.back().is_pinned) wanted += slots_.size() * ways * buffer_bytes(plan_.window_of(moved));
  }
  channels_->pin(wanted);

  std::byte* next = channels_->pinned;
  for (std::size_t k = 0; k < hosts_.size(); ++k) {
    const streamed_array& moved = plan_.arrays[k];
    const auto take = [&] { return std::exchange(next, next + buffer_bytes(plan_.window_of(moved))); };
    for (slot& each : slots_) {
      if (!hosts_[k].is_pinned && !moved.overwrites) each.staging[k].coming = take();
      if (!hosts_[k].is_pinned && moved.writes) each.staging[k].going = take();
    }
    const bool is_covered =
        moved.overwrites &&
        moved.bytes_of(rows_at(plan_.cuts, 0, plan_.cuts.space->size()), 0).size() == moved.array->bytes();
    if (moved.writes) moved.array->open_on_host(is_covered ? intent::overwrite : intent::write);
  }
}

mark pipeline::run(const work& job, binding& closure, array_set& arrays) {
  if (pieces_ > 1) closure.serve_part();
  const std::vector<use> whole(closure.uses().begin(), closure.uses().end());
  const index_t size = plan_.cuts.space->size();
  mark last;
  for (index_t number = 0; number < pieces_ + std::ssize(slots_); ++number) {
    slot& next = slots_[number % std::ssize(slots_)];
    const index_t begin = number * plan_.positions, end = std::min(begin + plan_.positions, size);
    if (next.done) empty(next);
    if (number < pieces_) fill(next, begin, end);
    copy_on_host();
    if (number >= pieces_) continue;
    upload(next);
    launch(next, *job.piece(begin, end), closure, whole, arrays);
    download(next);
    last = next.launched;
  }
  // A loop whose arguments grow launches the closure again, when these buffers have gone.
  std::ranges::copy(whole, closure.uses().begin());
  profile::note_streaming(pieces_);
  return last;
}

void pipeline::empty(slot& used) {
  std::exchange(used.done, nullptr)->wait();
  // Or the next piece in these buffers would wait for all that the other queues hold.
  for (const mark past : {used.uploaded, used.launched, used.downloaded}) {
    if (past.on != nullptr) past.on->note_finished(past.sequence);
  }
  throw_failure_in(used.sources);
  for (std::size_t k = 0; k < hosts_.size(); ++k) {
    const staging_buffer& each = used.staging[k];
    if (each.going != nullptr) add_copy(hosts_[k].start + each.own.begin, each.going, each.own.size());
  }
}

void pipeline::fill(slot& free, index_t begin, index_t end) {
  const row_span rows = rows_at(plan_.cuts, begin, end);
  const index_t size = plan_.cuts.space->size();
  const index_t far = end + std::min<index_t>((size - end) / pieces_read_ahead, plan_.positions) * pieces_read_ahead;
  const row_span soon = rows_at(plan_.cuts, begin == 0 ? 0 : std::max(far - plan_.positions, begin), far);
  for (std::size_t k = 0; k < hosts_.size(); ++k) {
    const streamed_array& moved = plan_.arrays[k];
    staging_buffer& each = free.staging[k];
    each.touched = moved.bytes_of(rows, moved.halo);
    each.own = moved.bytes_of(rows, 0);
    if (each.coming == nullptr) continue;
    const byte_span ahead = moved.bytes_of(soon, moved.halo);
    moved.array->read_ahead(hosts_[k].start + ahead.begin, ahead.size());
    add_copy(each.coming, hosts_[k].start + each.touched.begin, each.touched.size());
  }
}

void pipeline::add_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += bytes_for_one_thread) {
    copies_.push_back({to + done, from + done, std::min(bytes_for_one_thread, bytes - done)});
  }
}

void pipeline::copy_on_host() {
  const auto copy = [this](index_t begin, index_t end, int /*lane*/) {
    for (const auto& [to, from, bytes] : std::span(copies_).subspan(begin, end - begin)) std::memcpy(to, from, bytes);
    return true;
  };
  if (copies_.size() > 2 * hosts_.size()) {
    host::pool::instance().run(0, std::ssize(copies_), {}, host::chunk_function(copy));
  } else {
    copy(0, std::ssize(copies_), 0);
  }
  copies_.clear();
}

void pipeline::upload(slot& filled) {
  for (std::size_t k = 0; k < hosts_.size(); ++k) {
    if (plan_.arrays[k].overwrites) continue;
    const auto& [buffer, coming, going, touched, own] = filled.staging[k];
    const std::scoped_lock lock(buffer->mutex);
    replica& copy = buffer->place(channels_->up, intent::overwrite);
    channels_->up.copy(copy.data + in_buffer(touched, touched.begin),
                       coming != nullptr ? coming : hosts_[k].start + touched.begin, touched.size());
    const lineage from_host;
    buffer->commit(copy, filled.uploaded = channels_->up.advance(), &from_host);
    count_transfer(direction::to_device, touched.size());
    profile::note_partial_transfer(*buffer, touched.size(), 0);
  }
}

void pipeline::launch(slot& filled, const work& piece, binding& closure, std::span<const use> whole,
                      array_set& arrays) {
  std::ranges::copy(whole, closure.uses().begin());
  for (use& each : closure.uses()) {
    const auto moved = std::ranges::find(plan_.arrays, each.array, &streamed_array::array);
    if (moved == plan_.arrays.end()) continue;
    const staging_buffer& place = filled.staging[moved - plan_.arrays.begin()];
    each.array = place.buffer.get();
    each.is_piece = true;
    each.begin = in_buffer(place.touched, place.touched.begin);
    each.end = in_buffer(place.touched, place.touched.end);
    each.offset -= static_cast<std::ptrdiff_t>(place.touched.begin - each.begin);
    each.promised.overwrites &= moved->overwrites ? 1U : 0U;
  }
  arrays.clear();
  arrays.add(closure);
  arrays.seal();
  arrays.run_on(on_, piece.what.where, [&] {
    arrays.address(closure);
    on_.run(piece, closure);
  });
  filled.launched = {&on_, on_.next_sequence() - 1};
  filled.sources = arrays.sources();
}

void pipeline::download(slot& launched) {
  queue* last = &on_;
  for (std::size_t k = 0; k < hosts_.size(); ++k) {
    if (!plan_.arrays[k].writes) continue;
    const auto& [buffer, coming, going, touched, own] = launched.staging[k];
    const std::scoped_lock lock(buffer->mutex);
    replica& copy = buffer->place(channels_->down, intent::read);
    channels_->down.copy(going != nullptr ? going : hosts_[k].start + own.begin,
                         copy.data + in_buffer(touched, own.begin), own.size());
    buffer->commit(copy, launched.downloaded = channels_->down.advance(), nullptr);
    count_transfer(direction::to_host, own.size());
    profile::note_partial_transfer(*buffer, 0, own.size());
    last = &channels_->down;
  }
  launched.done = last->now();
}

}  // namespace par::detail
