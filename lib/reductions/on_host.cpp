// A reduction on the CPU and on the simulator.
#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "reductions/node_builder.hpp"
#include "reductions/reduction_work.hpp"
#include "sim/context.hpp"

#include <algorithm>
#include <cstring>

namespace par::detail {

void reduction_work::finish(const void* closure, const aligned_room& nodes, index_t count) const {
  if (count == 0) return code_->store(closure, 0, 1, nullptr);
  const own_allocations of_the_tree;
  const node_builder top(*code_, closure, count);
  const std::byte* const root = top.build(0, count, stored_in(nodes));
  state_ != nullptr ? top.add_to(state_->value) : code_->store(closure, 0, 1, root);
}

void reduction_work::run_on_host(const void* closure) const {
  if (size == 0) return finish(closure, {}, 0);
  const auto run_body = [this, closure](index_t first, index_t count, void* to) {
    index_t stored = 0;
    run_located(space, first, first + count, what.where, [&](index_t& failed) {
      stored = code_->run_positions(closure, space, first, first + count, failed, to, true);
    });
    return stored;
  };

  const host::timed_parts parts(state_of(what).host_nanoseconds_each, size);
  const aligned_room nodes(parts.count, code_->value_size);
  parts.run([&](index_t first, index_t last) {
    const node_builder builder(*code_, closure, parts.length);
    for (index_t node = first; node < last; ++node) {
      const index_t start = node * parts.length;
      std::memcpy(nodes.at(node), builder.build(start, std::min(parts.length, size - start), run_body),
                  code_->value_size);
    }
  });
  os::call_with_escape([&] { finish(closure, nodes, parts.count); });
}

void reduction_work::simulate(const void* closure, sim::context& checks) const {
  aligned_room own;
  aligned_room& values = state_ != nullptr ? state_->simulated : own;
  if (begin == 0) values = aligned_room(size, code_->value_size);
  checks.for_each_position(space, begin, end, [&](index_t position, const index_t* index) {
    checks.checks.result = {values.at(position), code_->value_size};
    code_->run_index(closure, index, values.at(position));
  });
  if (end < size) return;
  // The operation may hold arrays too, so it also runs under the checks.
  if (state_ != nullptr) checks.checks.result = {static_cast<std::byte*>(state_->value), code_->value_size};
  checks.for_each_index({1, {range(1)}},
                        [&](index_t /*position*/, const index_t* /*index*/) { finish(closure, values, size); });
}

}  // namespace par::detail
