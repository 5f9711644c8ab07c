#include "core/assertion.hpp"
#include "core/loop_work.hpp"
#include "host/parallel.hpp"

namespace par::detail {

void loop_work::run_on_host(const void* closure) const {
  host::run_chunks(state_of(what), size_, [this, closure](index_t begin, index_t end) {
    run_located(space_, begin, end, what.where,
                [&](index_t& failed) { code_->run_positions(closure, space_, begin, end, failed); });
  });
}

}  // namespace par::detail
