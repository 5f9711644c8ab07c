// Holds a loop to par::accumulate's rule: it uses the table in no other way.
#pragma once

#include "sim/watched_memory.hpp"

#include <string>

namespace par::detail::sim {

/// The owner of an accumulator's handle.
class table_watch final : public control {
 public:
  explicit table_watch(watched_memory& memory) : control(false), memory_(memory) { memory.track_roles(); }

  std::byte* reach(const access& wanted) override { return memory_.reach_as(watched_memory::role::bin, wanted); }
  std::string name() const override { return memory_.name(); }

 private:
  watched_memory& memory_;
};

}  // namespace par::detail::sim
