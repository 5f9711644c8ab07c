#include "core/borrow_registry.hpp"

#include "core/allocation.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/thread_state.hpp"

#include <par/detail/task.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace par::detail {
namespace {

struct address_range {
  std::uintptr_t begin, end;
  bool writable;

  bool overlaps(const address_range& other) const { return begin < other.end && other.begin < end; }
  bool contains(const address_range& other) const { return begin <= other.begin && other.end <= end; }
};

address_range range_of(const void* start, std::size_t bytes, bool writable) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  return {begin, begin + bytes, writable};
}

/// The bytes of one borrow. Two regions of an image may lie side by side, each in the other's gaps.
struct claim {
  address_range addresses;
  row_layout rows;
  bool repacked;

  address_range row(std::size_t number) const {
    const std::uintptr_t begin = addresses.begin + number * rows.pitch;
    return {begin, begin + rows.row_bytes, addresses.writable};
  }

  /// Past the last row, it is an empty range.
  address_range first_row_ending_after(std::uintptr_t address) const {
    const std::size_t number = address < row(0).end ? 0 : (address - row(0).end) / rows.pitch + 1;
    return number < rows.count ? row(number) : address_range{};
  }

  bool overlaps(const claim& other) const {
    if (!addresses.overlaps(other.addresses)) return false;
    for (std::size_t number = 0; number < other.rows.count; ++number) {
      if (first_row_ending_after(other.row(number).begin).overlaps(other.row(number))) return true;
    }
    return false;
  }

  /// Whether a view of this one can serve as `other`.
  bool covers(const claim& other) const {
    if (!addresses.contains(other.addresses)) return false;
    if (repacked || other.repacked) {
      return repacked == other.repacked && rows == other.rows && (addresses.writable || !other.addresses.writable);
    }
    for (std::size_t number = 0; rows.has_gaps() && number < other.rows.count; ++number) {
      if (!first_row_ending_after(other.row(number).begin).contains(other.row(number))) return false;
    }
    return true;
  }
};

struct live_claim {
  claim bytes;
  allocation* array;
};

struct registry {
  std::vector<live_claim> live;
};

/// A counted reference to the first byte. With `lasting`, later borrows can join it.
reference join_or_borrow(borrowed_memory memory, bool lasting) {
  const claim wanted{range_of(memory.start, memory.rows.span(), memory.writable), memory.rows, memory.repacked};
  auto& live = immortal<registry>().live;
  const std::scoped_lock lock(bookkeeping());
  for (auto& [held, array] : live) {
    if (!held.covers(wanted)) continue;
    if (allocation_ptr joined = array->try_retain()) {
      held.addresses.writable |= wanted.addresses.writable;
      return {reference::as_data(wanted.addresses.begin - held.addresses.begin), joined.release()};
    }
  }
  for (const auto& [held, array] : live) {
    if ((held.addresses.writable || wanted.addresses.writable) && held.overlaps(wanted) && !held.covers(wanted)) {
      throw error(
          "par: this memory partly overlaps memory that is already borrowed, so the two would disagree; "
          "borrow the whole once, and take slices of that view");
    }
  }
  live.reserve(live.size() + 1);
  auto* const array = new allocation(std::move(memory));
  if (lasting) live.push_back({wanted, array});
  return {nullptr, array};
}

/// Grows `group` over every loan that touches it, directly or through others.
address_range with_overlapping(address_range group, std::span<const loan> loans) {
  for (bool grew = true; grew;) {
    grew = false;
    for (const loan& each : loans) {
      const address_range other = range_of(each.start, each.bytes, each.writable);
      if (each.bytes == 0 || !group.overlaps(other)) continue;
      grew |= !group.contains(other);
      group = {std::min(group.begin, other.begin), std::max(group.end, other.end), group.writable || other.writable};
    }
  }
  return group;
}

}  // namespace

void forget_borrow(const allocation& ended) noexcept {
  auto& live = immortal<registry>().live;
  const std::scoped_lock lock(bookkeeping());
  std::erase_if(live, [&](const live_claim& each) { return each.array == &ended; });
}

reference borrow_from_host(borrowed_memory wanted) { return join_or_borrow(std::move(wanted), true); }

void open_loans(loan* loans, std::size_t count) {
  require_host_access("a loop with a std::vector or std::span argument");
  const std::span all(loans, count);
  for (const loan& first : all) {
    if (first.bytes == 0 || first.lent.owner != nullptr) continue;
    const address_range group = with_overlapping(range_of(first.start, first.bytes, first.writable), all);
    const reference whole = join_or_borrow({.start = reference::as_data(group.begin),
                                            .rows = row_layout::packed(group.end - group.begin),
                                            .writable = group.writable},
                                           false);
    const allocation_ptr array(static_cast<allocation*>(whole.owner));
    array->history.lent = true;
    for (loan& member : all) {
      const address_range addresses = range_of(member.start, member.bytes, member.writable);
      if (member.bytes == 0 || !group.contains(addresses)) continue;
      array->retain();
      member.lent = {reference::as_data(whole.offset() + addresses.begin - group.begin), whole.owner};
    }
  }
}

void flush_loans(const loan* loans, std::size_t count) {
  // Every vector gets its results, even if an earlier one has a failure to throw.
  std::exception_ptr first_failure;
  for (const loan& each : std::span(loans, count)) {
    try {
      if (each.writable) flush(each.lent);
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void close_loans(loan* loans, std::size_t count) noexcept {
  for (const loan& each : std::span(loans, count)) {
    if (allocation* const array = allocation_of(each.lent)) array->release();
  }
}

}  // namespace par::detail
