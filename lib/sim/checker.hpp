// Finds races and reads of unwritten memory. A `T&` does not show whether it is read or written, so the checker
// keeps the bytes of each element that an index or thread uses, and compares them when that one stops.
#pragma once

#include "sim/timeline.hpp"
#include "sim/watched_memory.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <string>
#include <vector>

namespace par::detail::sim {

/// How one kind of launch names its parts in messages.
class cast_list {
 public:
  /// "index 7", or "block (1, 0)".
  virtual std::string group_name(index_t turn) const = 0;
  virtual std::string thread_name(int /*thread*/) const { return {}; }
  /// The last line of a message.
  virtual std::string position(index_t turn, int thread) const = 0;

 protected:
  ~cast_list() = default;
};

class checker {
 public:
  /// Turns the checks on for this host thread while it lives.
  class scope {
   public:
    scope(checker& checks, const cast_list& names);
    ~scope();
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;

   private:
    checker& checks_;
  };

  explicit checker(std::uint64_t& clock) : order(clock) {}

  void note_use(watched_memory& memory, const access& wanted);
  void note_atomic(const std::byte* address, std::size_t bytes);

  /// The running index or thread has stopped. Throws a body_fault if what it did is a race.
  void settle();
  /// Throws for an element that was used while unwritten, and still is. Until the end of a block or a phase,
  /// a reference to it could be waiting for its value.
  void judge_unwritten(bool shared_only);

  timeline order;
  std::deque<watched_memory> arrays;
  /// The running block's.
  std::vector<watched_memory*> shared;

 private:
  struct element_name {
    const watched_memory* memory;
    /// 0 for a byte of exposed shared memory, which `index[0]` counts.
    int rank;
    std::array<index_t, max_rank> index;
    std::string text() const;
  };

  struct open_element {
    // Leaves the rest unset, which is faster than zeroing it.
    open_element() {}

    element_name name;
    const std::byte* address;
    std::size_t size, saved_at;
    cell* slot;
    cell earlier;
    /// Each atomic takes back the use that gave it the reference.
    index_t plain_uses = 1;
    bool atomic = false, scalar;
  };

  struct suspect {
    element_name name;
    const std::byte* address;
    std::size_t size;
    cell user;
  };

  static element_name name_of(const watched_memory& memory, const access& wanted);
  void check_written(watched_memory& memory, const std::byte* address, const access& wanted);
  void settle_element(const open_element& element);
  void settle_exposed(watched_memory& memory);
  void record(cell& slot, unsigned uses, const element_name& name);

  // The reports are worded in reports.cpp.
  [[noreturn]] void report_race(const element_name& name, cell other, unsigned uses, bool same_block) const;
  [[noreturn]] void report_unwritten(const element_name& name, cell user) const;
  [[noreturn]] void report_leak(const suspect& stored) const;

  const cast_list* names_ = nullptr;
  std::vector<open_element> open_;
  /// The first `saved_bytes_` are in use.
  std::vector<std::byte> saved_;
  std::size_t saved_bytes_ = 0;
  std::vector<suspect> suspects_;
  /// The first element of an array that was given the filler of shared memory.
  std::vector<suspect> leaks_;
};

}  // namespace par::detail::sim
