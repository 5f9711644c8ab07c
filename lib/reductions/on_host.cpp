// A reduction on the CPU and on the simulator.
#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/text.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "reductions/node_builder.hpp"
#include "reductions/reduction_work.hpp"
#include "sim/context.hpp"

#include <algorithm>
#include <cstring>

namespace par::detail {
namespace {

/// Long enough to hide what starting a node costs.
constexpr float node_nanoseconds = 3000;

/// The positions of the nodes that threads take: few where a position is slow, so that the load stays even.
index_t node_length(index_t size, float nanoseconds_each) {
  const index_t shortest = size / (index_t{64} * host::thread_count());
  const float timed = nanoseconds_each > 0 ? std::min(node_nanoseconds / nanoseconds_each, 1e9F) : 1;
  return power_of_two_within(std::max(shortest, std::min(static_cast<index_t>(timed), size / 8)));
}

}  // namespace

void reduction_work::run_on_host(const void* closure) const {
  const auto run_body = [this, closure](index_t first, index_t count, void* to) {
    index_t stored = 0;
    run_located(space, first, first + count, what.where, [&](index_t& failed) {
      stored = code_->run_positions(closure, space, first, first + count, failed, to, true);
    });
    return stored;
  };

  std::atomic<float>& nanoseconds_each = state_of(what).host_nanoseconds_each;
  const float each = nanoseconds_each.load(std::memory_order_relaxed);
  const index_t length = node_length(size, each), count = (size - 1) / length + 1;
  const aligned_room nodes(count, code_->value_size);
  // The pool counts nodes, whose length changes from call to call. The body's own site counts positions.
  std::atomic<float> pace = each * static_cast<float>(length);
  host::run_chunks(pace, count, [&](index_t begin, index_t end) {
    const node_builder builder(*code_, closure, length);
    os::call_with_escape([&] {
      for (index_t node = begin; node < end; ++node) {
        std::memcpy(nodes.at(node), builder.build(node * length, std::min(length, size - node * length), run_body),
                    code_->value_size);
      }
    });
  });
  nanoseconds_each.store(pace / static_cast<float>(length), std::memory_order_relaxed);
  const node_builder top(*code_, closure, count);
  os::call_with_escape([&] { top.add_tree(nodes, count, state_->value); });
}

void reduction_work::simulate(const void* closure, sim::context& checks) const {
  aligned_room& values = state_->simulated;
  if (begin_ == 0) values = aligned_room(size, code_->value_size);
  checks.for_each_position(space, begin_, end_, [&](index_t position, const index_t* index) {
    checks.checks.result = {values.at(position), code_->value_size};
    code_->run_index(closure, index, values.at(position));
  });
  if (end_ < size) return;
  // The operation may hold arrays too, so it also runs under the checks.
  const node_builder top(*code_, closure, size);
  checks.checks.result = {static_cast<std::byte*>(state_->value), code_->value_size};
  checks.for_each_index({1, {range(1)}}, [&](index_t /*position*/, const index_t* /*index*/) {
    top.add_tree(values, size, state_->value);
  });
}

}  // namespace par::detail
