// A cell holds one use. These are the reads that it had no room for, which a later write must also come after.
#pragma once

#include "sim/shadow.hpp"

#include <unordered_map>
#include <utility>
#include <vector>

namespace par::detail::sim {

class other_readers {
 public:
  void add(const cell& slot, cell use) { recent_.emplace_back(&slot, use); }

  /// Calls `visit` on those of one element, and forgets them.
  template <class Visit>
  void take(const cell& slot, const Visit& visit) {
    if (recent_.empty() && by_slot_.empty()) return;
    // Most lists end at a barrier before any write asks, so they are sorted out only now.
    for (const auto& [element, use] : recent_) by_slot_[element].push_back(use);
    recent_.clear();
    if (const auto found = by_slot_.extract(&slot)) {
      for (const cell use : found.mapped()) visit(use);
    }
  }

  void clear() {
    recent_.clear();
    if (!by_slot_.empty()) by_slot_ = {};
  }

 private:
  std::vector<std::pair<const cell*, cell>> recent_;
  std::unordered_map<const cell*, std::vector<cell>> by_slot_;
};

}  // namespace par::detail::sim
