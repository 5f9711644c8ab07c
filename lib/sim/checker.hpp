// Finds races and reads of unwritten memory. A `T&` does not show whether it is read or written, so the checker
// keeps the bytes of each element that an index or thread uses, and compares them when that one stops.
#pragma once

#include "sim/other_readers.hpp"
#include "sim/overwriting.hpp"
#include "sim/timeline.hpp"
#include "sim/trials.hpp"
#include "sim/watched_memory.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace par::detail::sim {

/// How one kind of launch names its parts in messages.
class thread_names {
 public:
  /// "index 7", or "block (1, 0)".
  virtual std::string group_name(index_t turn) const = 0;
  virtual std::string thread_name(int /*thread*/) const { return {}; }
  virtual const char* cure_inside_group() const {
    return ", with no barrier between them. Put t.sync() between the two uses, or make both atomic, as "
           "par::atomic_add is";
  }
  /// The last line of a message.
  virtual std::string position(index_t turn, int thread) const = 0;

 protected:
  ~thread_names() = default;
};

/// A team whose members are running the code between its inner loops.
class team_members {
 public:
  /// As check_atomic.
  virtual bool share_atomic(const std::byte* address, std::size_t bytes, void* result) = 0;
  /// The running member names an element again. `found` is what it held when the member first named it.
  virtual void note_reuse(std::span<std::byte> element, const std::byte* found, bool is_scalar) = 0;

 protected:
  ~team_members() = default;
};

class checker {
 public:
  /// Turns the checks on for this host thread while it lives.
  class scope : immovable {
   public:
    scope(checker& checks, const thread_names& names);
    ~scope();

   private:
    checker& checks_;
  };

  /// The checker whose scope this host thread is in, or null.
  static inline constinit thread_local checker* running = nullptr;

  /// `doubts` counts the suspicious uses of structs' members, over all launches of the loop.
  checker(std::uint64_t& clock, std::uint64_t& doubts) : trials(*this, doubts), order(clock) {}

  void begin_block(int warp_size);
  void pass_barrier();
  /// The body's own code is about to run, in that thread of the block.
  void resume(int thread);

  void note_use(watched_memory& memory, const access& wanted);

  // These two are in atomics.cpp.
  void note_atomic(const std::byte* address, std::size_t bytes);
  /// Calls `pause()`, which settles, between naming an element and the atomic that changes it.
  void note_atomic_after(const std::function<void()>& pause, const std::byte* address, std::size_t bytes);

  /// The first element that the running thread has changed so far, in words. Storing the same
  /// struct again may change its padding, so unless `any_byte` counts, a struct whose padding is unknown does not.
  std::optional<std::string> first_change(bool any_byte = false) const;
  /// The first element that it has used, of those that can change and whose bytes `is_sought`.
  std::optional<std::string> first_use(const std::function<bool(const std::byte*, std::size_t)>& is_sought) const;

  /// The running index or thread has stopped. Throws a body_fault if what it did is a race.
  void settle();
  /// Throws for an element that was used while unwritten, and still is. Until the end of a block or a phase,
  /// a reference to it could be waiting for its value.
  void judge_unwritten(bool shared_only);

  /// Keeps the launch's first mistake among those that need not stop it.
  void note_mistake(std::string message);

  std::optional<std::string> mistake;
  /// Where the running index leaves a value, beside what it writes to arrays.
  std::span<const std::byte> result;
  sim::trials trials;
  overwrite_check overwriting{trials};

  timeline order;
  team_members* members = nullptr;
  std::deque<watched_memory> arrays;
  /// The running block's.
  std::vector<watched_memory*> shared;

 private:
  friend sim::trials;

  struct element_name {
    watched_memory* memory;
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
    void (*mark_value_bits)(void* room);
  };

  struct suspect {
    element_name name;
    const std::byte* address;
    std::size_t size;
    cell user;
  };

  static element_name name_of(watched_memory& memory, const access& wanted);
  /// Null if the address is in no watched memory.
  open_element* claim_for_atomic(const std::byte* address, std::size_t bytes);
  void check_written(watched_memory& memory, const std::byte* address, const access& wanted);
  bool has_new_value(const open_element& element) const;
  void settle_element(const open_element& element);
  void settle_exposed(watched_memory& memory);
  /// For a byte that has changed, in a struct or a tile.
  void record_byte(cell& slot, const std::byte* address, bool beside_atomic, const element_name& name);
  void record(cell& slot, unsigned uses, const element_name& name);
  void judge(cell other, unsigned uses, const element_name& name, bool may_stop);

  // The reports are worded in reports.cpp.
  std::string race_text(const element_name& name, cell other, unsigned uses) const;
  std::string position() const;
  [[noreturn]] void report_unwritten(const element_name& name, cell user) const;
  [[noreturn]] void report_leak(const suspect& stored) const;

  const thread_names* names_ = nullptr;
  std::vector<open_element> open_;
  /// The first `saved_bytes_` are in use.
  std::vector<std::byte> saved_;
  std::size_t saved_bytes_ = 0;
  std::vector<suspect> suspects_;
  /// The first element of an array that was given the filler of shared memory.
  std::vector<suspect> leaks_;
  /// The bytes that the running index or thread has used atomically.
  std::vector<std::span<const std::byte>> atomics_;
  /// Since the block's last barrier, and of other blocks.
  other_readers readers_in_block_, readers_outside_;
};

}  // namespace par::detail::sim
