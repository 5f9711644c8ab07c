#include "memory/graph_image.hpp"

#include "base/pool.hpp"
#include "base/rounding.hpp"

#include <algorithm>

namespace par::detail {
namespace {

constexpr std::size_t chunk_bytes = checked_chunks::words_each * sizeof(std::uint64_t);
/// A read of one small vector brings its neighbours too, in about the time that starting another copy would take.
constexpr std::size_t window_bytes = 256 << 10;

std::size_t with_spare_room(std::size_t bytes, std::size_t unit) { return rounded_up(bytes + bytes / 4 + 4096, unit); }

std::uint32_t checksum_of(const std::uint64_t* words, std::size_t chunk) {
  std::uint32_t sum = 0;
  for (unsigned k = 0; k < checked_chunks::words_each; ++k)
    sum += checked_chunks::term(words[chunk * checked_chunks::words_each + k], k);
  return sum;
}

}  // namespace

constinit const listed_kernel* graph_checkers = nullptr;

graph_image::graph_image(device_queue& on, ends needed)
    : fixed_room_(with_spare_room(needed.fixed, chunk_bytes)),
      writable_start_(fixed_room_ + rounded_up(fixed_room_ / chunk_bytes * sizeof(std::uint32_t), 256)),
      memory_(new allocation(writable_start_ + with_spare_room(needed.writable - writable_zone, unit), contents::zero,
                             memory::mirrored)),
      host_(static_cast<std::byte*>(
          std::calloc(memory_->bytes(), 1))),  // NOLINT(cppcoreguidelines-no-malloc): its pages stay untouched
      fetched_at_((memory_->bytes() - writable_start_) / window_bytes + 1) {
  if (!host_) refuse_host_memory(memory_->bytes());
  memory_->set_name("shared objects");
  const std::scoped_lock lock(memory_->mutex);
  device_ = memory_->expose(on, true);
}

checked_chunks graph_image::checked(ends used) const {
  return {reinterpret_cast<const std::uint64_t*>(device_),
          reinterpret_cast<const std::uint32_t*>(device_ + fixed_room_),
          static_cast<std::uint32_t>(rounded_up(used.fixed, chunk_bytes) / chunk_bytes)};
}

void graph_image::note_change(std::size_t place, std::size_t bytes) {
  if (bytes == 0) return;
  (place < writable_zone ? fixed_changes_ : writable_changes_)
      .push_back({offset_of(place), offset_of(place) + rounded_up(bytes, unit)});
}

void graph_image::renew_checksums(std::size_t first_chunk, std::size_t last_chunk) {
  auto* const sums = reinterpret_cast<std::uint32_t*>(host_.get() + fixed_room_);
  host::share_out(first_chunk, last_chunk, 64, [&](std::size_t chunk) {
    sums[chunk] = checksum_of(reinterpret_cast<const std::uint64_t*>(host_.get()), chunk);
  });
}

void graph_image::send() {
  // Many small copies take longer than a few with gaps in them.
  const auto gap_for = [](const std::vector<span>& changes) -> std::size_t {
    return changes.size() > 64 ? 128 << 10 : 256;
  };
  std::ranges::sort(fixed_changes_, {}, &span::begin);
  std::vector<span> checksums;
  std::size_t done = 0;
  for (const span& each : fixed_changes_) {
    const std::size_t first = std::max(each.begin / chunk_bytes, done);
    done = std::max(done, (each.end - 1) / chunk_bytes + 1);
    renew_checksums(first, done);
    if (first < done)
      checksums.push_back({fixed_room_ + first * sizeof(std::uint32_t), fixed_room_ + done * sizeof(std::uint32_t)});
  }
  send(fixed_changes_, gap_for(fixed_changes_));
  send(checksums, gap_for(checksums));

  // A gap must not overwrite what a loop has written.
  const bool is_current = writable_changes_.size() > 1 && std::ranges::min(fetched_at_) == loops_;
  std::ranges::sort(writable_changes_, {}, &span::begin);
  send(writable_changes_, is_current ? gap_for(writable_changes_) : 0);
}

void graph_image::send(std::vector<span>& changes, std::size_t gap) {
  for (auto next = changes.begin(); next != changes.end();) {
    span joined = *next;
    for (++next; next != changes.end() && next->begin <= joined.end + gap; ++next)
      joined.end = std::max(joined.end, next->end);
    const std::scoped_lock lock(memory_->mutex);
    memory_->write(joined.begin, host_.get() + joined.begin, joined.end - joined.begin);
  }
  changes.clear();
}

void graph_image::fetch(std::size_t place, std::size_t bytes) {
  const std::size_t first = place - writable_zone, end = (first + bytes - 1) / window_bytes + 1;
  for (std::size_t window = first / window_bytes; window < end; ++window) {
    std::size_t last = window;
    while (last < end && fetched_at_[last] != loops_) ++last;
    if (last == window) continue;
    const std::size_t begin = writable_start_ + window * window_bytes;
    const std::scoped_lock lock(memory_->mutex);
    memory_->read(begin, host_.get() + begin, std::min((last - window) * window_bytes, memory_->bytes() - begin));
    std::fill(&fetched_at_[window], &fetched_at_[window] + (last - window), loops_);
  }
}

bool is_intact(const checked_chunks& chunks) {
  for (std::size_t chunk = 0; chunk < chunks.count; ++chunk) {
    if (checksum_of(chunks.words, chunk) != chunks.sums[chunk]) return false;
  }
  return true;
}

}  // namespace par::detail
