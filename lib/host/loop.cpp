#include "core/assertion.hpp"
#include "core/loop_work.hpp"
#include "core/text.hpp"
#include "host/parallel.hpp"

#include <array>
#include <span>

namespace par::detail {

void loop_work::run_on_host(const void* closure) const {
  host::run_chunks(state_of(what), size_, [this, closure](index_t begin, index_t end) {
    index_t failed = begin;
    try {
      code_->run_positions(closure, space_, begin, end, failed);
    } catch (const body_fault&) {
      std::array<index_t, max_rank> index{};
      space_.index_at(failed, index.data());
      std::rethrow_exception(
          located_failure(loop_position_text(std::span(index).first(space_.rank), place_text(what.where))));
    }
  });
}

}  // namespace par::detail
