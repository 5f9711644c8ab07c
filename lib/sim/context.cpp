#include "sim/context.hpp"

#include <array>
#include <par/detail/simulated.hpp>

#include "core/assertion.hpp"
#include "core/text.hpp"

namespace par::detail {

void note_atomic(const void* /*address*/, std::size_t /*bytes*/) {}

void sim::context::for_each_index(const index_space& space, const std::source_location& where,
                                  const std::function<void(index_t, const index_t*)>& run) {
  std::array<index_t, max_rank> index{};
  try {
    for (index_t position = 0, size = space.size(); position < size; ++position) {
      space.index_at(position, index.data());
      run(position, index.data());
    }
  } catch (const body_fault&) {
    std::rethrow_exception(located_failure(loop_position_text(std::span(index).first(space.rank), place_text(where))));
  }
}

}  // namespace par::detail
