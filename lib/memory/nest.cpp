#include "memory/nest.hpp"

#include "base/pool.hpp"
#include "memory/allocation.hpp"
#include "memory/members.hpp"
#include "memory/vector_owners.hpp"

#include <par/detail/memory/vector_storage.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

namespace par::detail {
namespace {

constexpr std::size_t group_bytes = 32 << 10, batch_bytes = 16 << 20;
/// Every group's descendants start on a multiple of the largest alignment.
constexpr std::size_t group_alignment = 256;

std::size_t aligned_up(std::size_t at, std::size_t alignment) { return (at + alignment - 1) & ~(alignment - 1); }

/// Calls `visit(member, offset)` for each vector among those bytes, which measure() has checked.
template <class Visit>
void for_each_vector(const std::byte* start, std::size_t bytes, const Visit& visit) {
  for_each_member(start, bytes, [&](const tagged_member& inner) { visit(inner.vector(), inner.offset); });
}

/// Moves `next` past the elements of `inner`, and returns where they start.
std::size_t take_place(const vector_words& inner, std::size_t& next) {
  const std::size_t place = aligned_up(next, member_tag(inner.tag).element_alignment());
  next = place + bytes_of(inner);
  return place;
}

bool is_nested(const vector_words& inner) { return member_tag(inner.tag).is_nested(); }

/// What one group holds.
struct survey {
  std::size_t bytes = 0;
  bool has_handle = false, has_pointer = false;
  /// Inner vectors with allocations of their own. The host may not be able to read them yet, so they count for nothing.
  std::vector<const vector_words*> tracked;

  void add(const std::byte* start, std::size_t size, const std::vector<const vector_words*>& fetched) {
    for_each_member(start, size, [&](const tagged_member& member) {
      if (!member.tag.is_vector()) return static_cast<void>((member.is_pointer() ? has_pointer : has_handle) = true);
      const vector_words& inner = member.vector();
      if (inner.size == 0) return;
      if (inner.owner() != nullptr && !std::ranges::binary_search(fetched, &inner)) return tracked.push_back(&inner);
      take_place(inner, bytes);
      if (is_nested(inner)) add(inner.data, bytes_of(inner), fetched);
    });
  }
};

/// A window on the packed form, whose byte `first` lies at `start`.
struct packed_window {
  std::byte* start;
  std::size_t first;
  std::byte* at(std::size_t place) const { return start + (place - first); }
};

void pack(const std::byte* from, std::size_t bytes, std::byte* to, const packed_window& inner_part, std::size_t& next,
          std::byte* on_device) {
  std::memcpy(to, from, bytes);
  for_each_vector(from, bytes, [&](const vector_words& inner, std::size_t at) {
    vector_words bound{nullptr, indirect, 0, inner.size};
    if (inner.size > 0) {
      const std::size_t place = take_place(inner, next);
      bound.data = on_device + place;
      if (is_nested(inner)) {
        pack(inner.data, bytes_of(inner), inner_part.at(place), inner_part, next, on_device);
      } else {
        std::memcpy(inner_part.at(place), inner.data, bytes_of(inner));
      }
    }
    std::memcpy(to + at, &bound, sizeof bound);
  });
}

/// False if an inner vector is no longer the one that was packed.
bool unpack(std::byte* to, std::size_t bytes, const std::byte* from, const packed_window& inner_part, std::size_t& next,
            const std::byte* on_device) {
  std::size_t done = 0;
  bool matches = true;
  for_each_vector(to, bytes, [&](const vector_words& inner, std::size_t at) {
    std::memcpy(to + done, from + done, at - done);
    done = at + sizeof inner;
    vector_words bound{};
    std::memcpy(&bound, from + at, sizeof bound);
    matches = matches && bound.size == inner.size;
    if (!matches || inner.size == 0) return;
    const std::size_t place = take_place(inner, next);
    if (bound.data != on_device + place) {
      matches = false;
    } else if (is_nested(inner)) {
      matches = unpack(inner.data, bytes_of(inner), inner_part.at(place), inner_part, next, on_device);
    } else {
      std::memcpy(inner.data, inner_part.at(place), bytes_of(inner));
    }
  });
  std::memcpy(to + done, from + done, bytes - done);
  return matches;
}

void add_inner_pages(const std::byte* start, std::size_t bytes, std::vector<std::span<std::byte>>& pages) {
  for_each_vector(start, bytes, [&](const vector_words& inner, std::size_t /*offset*/) {
    if (inner.size == 0 || inner.owner() != nullptr) return;
    if (inner.header().has_own_pages != 0) pages.emplace_back(inner.data, bytes_of(inner));
    if (is_nested(inner)) add_inner_pages(inner.data, bytes_of(inner), pages);
  });
}

}  // namespace

std::size_t nest::group_size() const { return std::max<std::size_t>(group_bytes / element_size_, 1); }

std::size_t nest::outer_start(std::size_t group) const {
  return std::min(group * group_size(), count_) * element_size_;
}

template <class Visit>
void nest::for_each_group(std::size_t first, std::size_t last, const Visit& visit) const {
  host::share_out(first, last, 8, [&](std::size_t group) {
    visit(group, elements_ + outer_start(group), outer_start(group + 1) - outer_start(group));
  });
}

template <class Move>
void nest::for_each_batch(const Move& move) const {
  const auto bytes_between = [&](std::size_t first, std::size_t last) {
    return outer_start(last) - outer_start(first) + inner_starts_[last] - inner_starts_[first];
  };
  std::unique_ptr<std::byte[]> buffer;
  std::size_t room = 0;
  for (std::size_t first = 0, last = 1; last < inner_starts_.size(); first = last++) {
    while (last + 1 < inner_starts_.size() && bytes_between(first, last + 1) <= batch_bytes) ++last;
    if (const std::size_t bytes = bytes_between(first, last); bytes > room) {
      room = last + 1 < inner_starts_.size() ? std::max(bytes, batch_bytes) : bytes;
      buffer = std::make_unique_for_overwrite<std::byte[]>(room);
    }
    const std::size_t outer_bytes = outer_start(last) - outer_start(first);
    move(packed_window{buffer.get(), outer_start(first)},
         packed_window{buffer.get() + outer_bytes, inner_starts_[first]}, first, last);
  }
}

std::size_t nest::measure(bool loop_writes, std::span<allocation* const> locked) {
  std::vector<survey> groups((count_ + group_size() - 1) / group_size());
  std::vector<const vector_words*> fetched;
  for (bool is_complete = false; !is_complete;) {
    for_each_group(0, groups.size(), [&](std::size_t group, const std::byte* start, std::size_t bytes) {
      (groups[group] = {}).add(start, bytes, fetched);
    });
    if (std::ranges::any_of(groups, &survey::has_handle)) {
      throw error("par: the elements of a par::vector hold a par::array or a view; make that a par::vector too");
    }
    if (std::ranges::any_of(groups, &survey::has_pointer)) {
      throw error(
          "par: a loop reaches a par::vector with shared pointers in a recording, or one whose first elements have "
          "none. "
          "Keep the vector's object behind a par::shared_ptr, and capture that");
    }
    is_complete = true;
    for (const survey& group : groups) {
      for (const vector_words* const inner : group.tracked) {
        take_for_packing(*inner, loop_writes, locked);
        fetched.push_back(inner);
        is_complete = false;
      }
    }
    std::ranges::sort(fetched);
  }
  inner_starts_.assign(1, aligned_up(count_ * element_size_, group_alignment));
  for (const survey& group : groups)
    inner_starts_.push_back(inner_starts_.back() + aligned_up(group.bytes, group_alignment));
  return inner_starts_.back();
}

void nest::upload(replica& to, device_queue& on) const {
  for_each_batch([&](const packed_window& outer, const packed_window& inner, std::size_t first, std::size_t last) {
    for_each_group(first, last, [&](std::size_t group, const std::byte* start, std::size_t bytes) {
      std::size_t next = inner_starts_[group];
      pack(start, bytes, outer.at(outer_start(group)), inner, next, to.data);
    });
    to.upload(on, outer.first, outer.start, row_layout::packed(outer_start(last) - outer.first));
    if (inner_starts_[last] > inner.first)
      to.upload(on, inner.first, inner.start, row_layout::packed(inner_starts_[last] - inner.first));
  });
}

std::vector<std::span<std::byte>> nest::inner_pages() const {
  std::vector<std::span<std::byte>> pages;
  add_inner_pages(elements_, count_ * element_size_, pages);
  return pages;
}

void nest::download(const replica& from) const {
  std::atomic<bool> matches{true};
  for_each_batch([&](const packed_window& outer, const packed_window& inner, std::size_t first, std::size_t last) {
    from.download(outer.start, outer.first, row_layout::packed(outer_start(last) - outer.first));
    if (inner_starts_[last] > inner.first)
      from.download(inner.start, inner.first, row_layout::packed(inner_starts_[last] - inner.first));
    for_each_group(first, last, [&](std::size_t group, std::byte* start, std::size_t bytes) {
      std::size_t next = inner_starts_[group];
      if (!unpack(start, bytes, outer.at(outer_start(group)), inner, next, from.data)) matches = false;
    });
  });
  if (matches) return;
  throw error(
      "par: an inner vector of a nested par::vector has changed size, or been overwritten, through a reference that "
      "was "
      "kept across a loop. Take the reference again after the loop");
}

}  // namespace par::detail
