// What the checker cannot see by comparing bytes, it tries out: a forked copy of the process runs on with one thing
// changed, and hands back a digest of what it did. Nothing is judged in such a trial.
//
// A word that may be a host pointer is made to point nowhere, and the loop runs for up to 2 s. An index that may read a
// member which another wrote runs with the old bytes and the new. A loop that may have stored the NaN that stands for
// unwritten runs with another NaN. One that may have changed a global runs alone, and each change is traced to its
// index. A team's inner loop runs with the captures of each member, and a loop that overwrites runs over several
// patterns and over the real old values.
#pragma once

#include "os/trial.hpp"
#include "sim/static_snapshot.hpp"
#include "sim/watched_memory.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace par::detail::sim {

/// One step of the FNV-1a hash. A digest lets the simulator compare two runs without keeping their bytes.
inline std::uint64_t mixed(std::uint64_t digest, std::uint64_t value) { return (digest ^ value) * 0x100000001b3; }

class trials {
 public:
  struct used_element {
    const std::byte* address;
    std::size_t size;
    bool scalar;
    void (*mark_value_bits)(void* room);
  };

  trials(checker& checks, std::uint64_t& member_doubts) : checks_(checks), member_doubts_(member_doubts) {}

  bool is_running() const { return kind_ != kind::none; }
  /// For a trial that another part of the simulator has forked.
  void stop_judging() { kind_ = kind::unjudged; }
  filler shared_filler() const { return kind_ == kind::filler ? filler::in_trial : filler::shared; }

  // The questions. Each forks the trials that answer it.

  /// Notes a mistake if the running index depends on bytes of this struct that another has written.
  void try_members(watched_memory& memory, std::byte* address, const cell* cells, const access& wanted);
  /// Notes a mistake if it matters which member of a team lends its captures to the inner loops of the running index.
  /// In a trial it returns the member to try.
  std::optional<int> try_lenders();
  /// After the launch: the variable that several indices or threads change without atomics, or null.
  const changed_variable* find_contested(std::span<const changed_variable> changed);
  /// Whether the body stores that filler word by itself, so that finding it proves nothing.
  bool stores_filler(filler sought);
  /// The digest of the whole launch, once `prepare` has changed its memory. `elements` of `size` bytes count towards
  /// it.
  os::trial_result digest_after(const std::function<void()>& prepare, std::span<const std::byte> elements,
                                std::size_t size);

  // What the checker tells a running trial.

  void note_atomic(const std::byte* address);
  void note_element(const used_element& element, bool is_shared, bool has_changed);
  /// An index has left its result.
  void note_result();
  /// The running index or thread has stopped.
  void settle();
  void end_index();
  void end_launch() const;

  /// Runs the whole launch again.
  std::function<void()> rerun;

 private:
  enum class kind : std::uint8_t { none, unjudged, member, filler, overwriting, lending, variables };

  struct watched_variable {
    std::byte* start;
    std::vector<std::byte> latest;
    std::vector<cell> writers;
    bool has_atomics = false;
  };

  /// Runs three trials of one index, and calls `toggle` around the second. Returns the round in each of them.
  /// Otherwise, if only the second differs, it notes the mistake that `describe` gives.
  std::optional<int> compare(kind trial, const std::function<void()>& toggle,
                             const std::function<std::string()>& describe);
  /// A launch may well fail in a trial, whose arrays have changed. The trial then ends with 0.
  void rerun_or_end() const;
  void add_to_digest(std::span<const std::byte> bytes);
  [[noreturn]] void end_with_digest();
  [[noreturn]] void end_member_trial();
  void settle_variables();

  checker& checks_;
  std::uint64_t& member_doubts_;
  kind kind_ = kind::none;
  filler sought_ = filler::array;
  bool shared_filler_tells_ = true;
  std::vector<used_element> used_;
  std::uint64_t digest_ = 1;
  std::vector<watched_variable> variables_;
};

}  // namespace par::detail::sim
