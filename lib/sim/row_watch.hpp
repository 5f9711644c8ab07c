// Holds each index to the rows that par::streamed has promised.
#pragma once

#include "launch/binding.hpp"
#include "sim/watched_memory.hpp"

#include <string>
#include <vector>

namespace par::detail::sim {

/// The owner of one streamed handle, and of the views that a body makes of it.
class row_watch final : public control {
 public:
  /// `running` is the first index of whichever index runs.
  row_watch(const use& streamed, watched_memory& memory, const index_t& running);

  std::byte* reach(const access& wanted) override;
  std::string name() const override { return memory_.name(); }
  /// The running index has ended. Throws a body_fault if it has changed its halo.
  void settle();

 private:
  struct lent_element {
    const std::byte* address;
    index_t row;
    std::string before;
  };

  watched_memory& memory_;
  const index_t& running_;
  const std::byte* first_row_;
  index_t pitch_, halo_;
  std::vector<lent_element> halo_elements_;
};

}  // namespace par::detail::sim
