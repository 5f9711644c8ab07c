#include "core/borrow_registry.hpp"

#include "core/allocation.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/thread_state.hpp"

#include <par/borrow.hpp>
#include <par/detail/task.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace par::detail {
namespace {

struct address_range {
  std::uintptr_t begin, end;
  bool writable;

  bool overlaps(const address_range& other) const { return begin < other.end && other.begin < end; }
  bool contains(const address_range& other) const { return begin <= other.begin && other.end <= end; }
};

struct borrowed_range {
  address_range addresses;
  allocation* array;
};

struct registry {
  std::vector<borrowed_range> live;
};

address_range range_of(const void* start, std::size_t bytes, bool writable) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  return {begin, begin + bytes, writable};
}

/// A counted reference to `wanted`. With `lasting`, later borrows can join it.
reference join_or_borrow(const address_range& wanted, bool lasting) {
  auto& live = immortal<registry>().live;
  const std::scoped_lock lock(bookkeeping());
  for (borrowed_range& each : live) {
    if (!each.addresses.contains(wanted)) continue;
    if (allocation_ptr joined = each.array->try_retain()) {
      each.addresses.writable |= wanted.writable;
      return {reference::as_data(wanted.begin - each.addresses.begin), joined.release()};
    }
  }
  for (const borrowed_range& each : live) {
    if (each.addresses.overlaps(wanted) && !each.addresses.contains(wanted) &&
        (each.addresses.writable || wanted.writable)) {
      throw error(
          "par: this memory partly overlaps memory that is already borrowed, so the two would disagree; "
          "borrow the whole once, and take slices of that view");
    }
  }
  live.reserve(live.size() + 1);
  auto* const array = new allocation(wanted.end - wanted.begin, reinterpret_cast<std::byte*>(wanted.begin));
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
  std::erase_if(live, [&](const borrowed_range& each) { return each.array == &ended; });
}

reference borrow_memory(const void* start, const index_space& shape, std::size_t element_size, bool writable) {
  if (mode.barred == host_bar::simulating) require_host_access("par::borrow");
  const std::size_t bytes = checked_bytes(shape, element_size);
  if (bytes == 0) return {nullptr, new allocation(0, contents::zero)};
  if (start == nullptr) throw error(text("par: cannot borrow ", shape_text(shape), " elements at a null pointer"));
  return join_or_borrow(range_of(start, bytes, writable), true);
}

void open_loans(loan* loans, std::size_t count) {
  require_host_access("a loop with a std::vector or std::span argument");
  const std::span all(loans, count);
  for (const loan& first : all) {
    if (first.bytes == 0 || first.lent.owner != nullptr) continue;
    const address_range group = with_overlapping(range_of(first.start, first.bytes, first.writable), all);
    const reference whole = join_or_borrow(group, false);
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
