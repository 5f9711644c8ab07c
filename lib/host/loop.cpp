#include "core/assertion.hpp"
#include "core/loop_work.hpp"
#include "host/parallel.hpp"

namespace par::detail {

void loop_work::run_on_host(const void* closure) const {
  host::run_chunks(state_of(what), size_, [this, closure](index_t begin, index_t end) {
    index_t failed = begin;
    try {
      code_->run_positions(closure, space_, begin, end, failed);
    } catch (const body_fault&) {
      std::rethrow_exception(located_failure(space_, failed, what.where));
    }
  });
}

}  // namespace par::detail
