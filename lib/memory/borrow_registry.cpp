// Finds memory that is already borrowed, so that one vector is one array however it is reached.
#include "base/process.hpp"
#include "device/thread_state.hpp"
#include "memory/borrows.hpp"

#include <par/detail/memory/outside_memory.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <span>
#include <thread>
#include <unordered_map>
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

/// Under bookkeeping().
class registry {
 public:
  void add(const live_claim& held) {
    const address_range& addresses = held.bytes.addresses;
    places_.emplace(held.array, class_of(addresses).emplace(addresses.begin, held));
  }

  void remove(const allocation& ended) {
    if (const auto place = places_.extract(&ended))
      class_of(place.mapped()->second.bytes.addresses).erase(place.mapped());
  }

  std::vector<live_claim*> overlapping(const claim& wanted) {
    std::vector<live_claim*> found;
    const auto [begin, end, writable] = wanted.addresses;
    for (auto& [longest, claims] : classes_) {
      auto each = claims.lower_bound(begin - std::min(begin, longest));
      for (; each != claims.end() && each->first < end; ++each) {
        if (each->second.bytes.overlaps(wanted)) found.push_back(&each->second);
      }
    }
    return found;
  }

 private:
  using by_start = std::multimap<std::uintptr_t, live_claim>;

  by_start& class_of(const address_range& addresses) {
    return classes_[std::bit_ceil(addresses.end - addresses.begin)];
  }

  /// By length, to a power of two, so that a search knows how far back to start.
  std::map<std::uintptr_t, by_start> classes_;
  std::unordered_map<const allocation*, by_start::iterator> places_;
};

[[noreturn]] void refuse_overlap() {
  throw error(
      "par: this memory partly overlaps memory that is already borrowed, so the two would disagree; "
      "borrow the whole once, and take slices of that view");
}

/// Nothing while a borrow of the same memory is ending on another thread, with its results on their way.
std::optional<reference> try_borrow(borrowed_memory& memory, bool lasting) {
  const claim wanted{range_of(memory.start, memory.rows.span(), memory.writable), memory.rows, memory.repacked};
  auto& live = immortal<registry>();
  const std::scoped_lock lock(bookkeeping());
  const std::vector<live_claim*> others = live.overlapping(wanted);
  if (std::ranges::any_of(others, [](const live_claim* each) { return each->array->is_ending(); })) return {};

  const auto whole = std::ranges::find_if(others, [&](const live_claim* each) { return each->bytes.covers(wanted); });
  if (whole != others.end()) {
    // A write would reach only one of them.
    if (memory.writable && others.size() > 1) refuse_overlap();
    auto& [held, array] = **whole;
    allocation_ptr joined = array->try_retain();
    if (!joined) return {};
    held.addresses.writable |= memory.writable;
    return reference{reference::as_data(wanted.addresses.begin - held.addresses.begin), joined.release()};
  }
  for (const live_claim* const each : others) {
    if (memory.writable || each->bytes.addresses.writable) refuse_overlap();
  }
  auto* const array = new allocation(std::move(memory));
  lasting ? live.add({wanted, array}) : array->last_one_loop(wanted.addresses.writable);
  return reference{nullptr, array};
}

/// A counted reference to the first byte. With `lasting`, later borrows can join it.
reference join_or_borrow(borrowed_memory memory, bool lasting) {
  for (;; std::this_thread::yield()) {
    if (const auto borrowed = try_borrow(memory, lasting)) return *borrowed;
  }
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
  auto& live = immortal<registry>();
  const std::scoped_lock lock(bookkeeping());
  live.remove(ended);
}

reference borrow_from_host(borrowed_memory wanted) { return join_or_borrow(std::move(wanted), true); }

void refuse_vector_in_recording() { require_host_access("a loop over a std::vector or a std::span"); }

void open_loans(loan* loans, std::size_t count, bool lasting) {
  refuse_vector_in_recording();
  const std::span all(loans, count);
  for (loan& first : all) {
    // Without an allocation, nothing would check an empty vector's indices. Without a byte in it, the call would not
    // wait.
    if (first.is_lent && first.bytes == 0)
      first.lent = {nullptr, new allocation(first.writable ? 1 : 0, contents::zero)};
    if (first.bytes == 0 || first.lent.owner != nullptr) continue;
    const address_range group = with_overlapping(range_of(first.start, first.bytes, first.writable), all);
    const reference whole = join_or_borrow({.start = reference::as_data(group.begin),
                                            .rows = row_layout::packed(group.end - group.begin),
                                            .writable = group.writable},
                                           lasting);
    const allocation_ptr array(static_cast<allocation*>(whole.owner));
    if (!lasting) array->history.lent = true;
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
