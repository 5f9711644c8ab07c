#include "core/assertion.hpp"
#include "core/loop_work.hpp"
#include "core/text.hpp"

#include <array>
#include <span>

namespace par::detail {

void loop_work::simulate(const void* closure, sim::context& /*checks*/) const {
  std::array<index_t, max_rank> index{};
  try {
    for (index_t position = 0; position < size_; ++position) {
      space_.index_at(position, index.data());
      code_->run_index(closure, index.data());
    }
  } catch (const body_fault&) {
    std::rethrow_exception(
        located_failure(loop_position_text(std::span(index).first(space_.rank), place_text(what.where))));
  }
}

}  // namespace par::detail
