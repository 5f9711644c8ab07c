// The distinct arrays of one launch: locked together, placed together, and committed together.
#pragma once

#include "launch/binding.hpp"
#include "memory/allocation.hpp"

#include <algorithm>
#include <source_location>
#include <vector>

namespace par::detail {

class array_set {
 public:
  void clear();
  void add(binding& closure);
  /// After the last add().
  void seal();

  /// Makes every array current on the host.
  void open_on_host(const std::source_location& where);

  /// Makes every array current on the queue's device, calls `enqueue`, and records what that queued.
  template <class Enqueue>
  void run_on(device_queue& on, const std::source_location& where, const Enqueue& enqueue) {
    const locked_scope scope(*this);
    place(on, where);
    // It starts right after the last work that can fail, so that the intervals of a chain of launches join up.
    const std::uint64_t first = std::min(on.last_fallible() + 1, on.next_sequence());
    try {
      enqueue();
    } catch (...) {
      commit(on, first, false);
      throw;
    }
    commit(on, first, true);
  }

  /// After run_on(): the work that the results come from, this launch included.
  const lineage& sources() const { return sources_; }

  /// Gives each use its address, once the arrays are in place.
  void address(binding& closure) const;

 private:
  struct member {
    allocation* array;
    intent purpose;
    std::byte* start = nullptr;
    replica* copy = nullptr;
  };

  struct locked_scope {
    explicit locked_scope(array_set& set);
    ~locked_scope();
    array_set& locked;
  };

  void place(device_queue& on, const std::source_location& where);
  void commit(device_queue& on, std::uint64_t first, bool succeeded);

  /// In address order, which is the order of locking.
  std::vector<allocation*> arrays_;
  std::vector<member> members_;
  lineage sources_;
};

}  // namespace par::detail
