#include "core/loop_work.hpp"
#include "sim/context.hpp"

namespace par::detail {

void loop_work::simulate(const void* closure, sim::context& checks) const {
  checks.for_each_index(space_, [&](index_t /*position*/, const index_t* index) { code_->run_index(closure, index); });
}

}  // namespace par::detail
