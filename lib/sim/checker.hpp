// Finds races and reads of unwritten memory. A `T&` does not show whether it is read or written, so the checker
// keeps the bytes of each element that an index or thread uses, and compares them when that one stops.
#pragma once

#include "os/trial.hpp"
#include "sim/other_readers.hpp"
#include "sim/static_snapshot.hpp"
#include "sim/timeline.hpp"
#include "sim/watched_memory.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace par::detail::sim {

/// How one kind of launch names its parts in messages.
class cast_list {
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
  ~cast_list() = default;
};

/// Adjacent elements whose old values a launch has promised not to need.
struct overwritten_elements {
  watched_memory* memory;
  std::byte* start;
  /// `first` is the number of the one at `start`.
  index_t first, count;
  std::size_t size;
  /// What the host had in them. Empty if that is not known.
  std::vector<std::byte> old_values;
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
  class scope {
   public:
    scope(checker& checks, const cast_list& names);
    ~scope();
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;

   private:
    checker& checks_;
  };

  /// The checker whose scope this host thread is in, or null.
  static inline constinit thread_local checker* running = nullptr;

  /// `doubts` counts those about the members of structs, over all launches of the loop.
  checker(std::uint64_t& clock, std::uint64_t& doubts) : order(clock), member_doubts_(doubts) {}

  void begin_block(int warp_size);
  void pass_barrier();
  /// The body's own code is about to run, in that thread of the block.
  void resume(int thread);

  void note_use(watched_memory& memory, const access& wanted);

  // In atomics.cpp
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

  void end_index() {
    if (trial_ == trial_kind::lending) end_trial_with_digest();
  }

  // In trials.cpp
  /// Notes a mistake if it matters which member of a team lends its captures to the inner loops of the running index.
  /// In a trial it returns the member to try.
  std::optional<int> try_lenders();
  /// After the launch: the variable that several indices or threads change without atomics, or null.
  const changed_variable* find_contested(std::span<const changed_variable> changed);

  // In overwriting.cpp
  /// Before the launch: looks for an element whose old value matters. Whoever then uses it fails.
  void find_broken_overwrite(const overwritten_elements& promised);
  bool has_broken_overwrite() const { return stale_.memory != nullptr; }
  /// After the launch: throws if there was one, which nobody has used.
  void judge_overwriting(const std::source_location& where) const;
  /// An index has left its `result`.
  void note_result();

  /// Keeps the launch's first mistake among those that need not stop it.
  void note_mistake(std::string message);
  /// In a trial that runs the launch again: nothing is judged.
  void stop_judging() { trial_ = trial_kind::unjudged; }
  filler shared_filler() const { return trial_ == trial_kind::filler ? filler::in_trial : filler::shared; }

  std::optional<std::string> mistake;
  /// Runs the whole launch again.
  std::function<void()> rerun;
  /// Where the running index leaves a value, beside what it writes to arrays.
  std::span<const std::byte> result;

  timeline order;
  team_members* members = nullptr;
  std::deque<watched_memory> arrays;
  /// The running block's.
  std::vector<watched_memory*> shared;

 private:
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

  enum class trial_kind : std::uint8_t { none, unjudged, member, filler, overwriting, lending, variables };

  struct used_element {
    const std::byte* address;
    std::size_t size;
    bool scalar;
    void (*mark_value_bits)(void* room);
  };

  struct watched_variable {
    std::byte* start;
    std::vector<std::byte> latest;
    std::vector<cell> writers;
    bool has_atomics = false;
  };

  struct stale_element {
    watched_memory* memory = nullptr;
    const std::byte* address = nullptr;
    index_t number = 0;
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

  // What comparing bytes cannot tell is tried out in trials.cpp.
  /// Whether the running index depends on bytes of this struct that another has written.
  void try_members(watched_memory& memory, std::byte* address, const cell* cells, const access& wanted);
  [[noreturn]] void end_member_trial() const;
  /// Whether the body stores that word by itself, so that finding it says nothing.
  bool stores_filler(filler sought);
  void settle_variables();

  // In overwriting.cpp
  /// The launch, with the first `count` elements taken from `old_values` and the others 0.
  os::trial_result try_old_values(const overwritten_elements& promised, index_t count,
                                  std::span<const std::byte> old_values);
  /// Hands in a digest of the elements that the trial has used.
  [[noreturn]] void end_trial_with_digest();
  void add_to_digest(std::span<const std::byte> bytes);
  [[noreturn]] void report_stale_use(watched_memory& memory, const access& wanted) const;

  // The reports are worded in reports.cpp.
  std::string race_text(const element_name& name, cell other, unsigned uses) const;
  std::string position() const;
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
  /// The bytes that the running index or thread has used atomically.
  std::vector<std::span<const std::byte>> atomics_;
  /// Since the block's last barrier, and of other blocks.
  other_readers readers_in_block_, readers_outside_;

  std::uint64_t& member_doubts_;
  trial_kind trial_ = trial_kind::none;
  filler sought_ = filler::array;
  bool shared_filler_tells_ = true;
  std::vector<used_element> used_in_trial_;
  std::uint64_t digest_ = 1;
  stale_element stale_;
  std::vector<watched_variable> variables_;
};

}  // namespace par::detail::sim
