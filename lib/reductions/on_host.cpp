// A reduction on the CPU and on the simulator.
#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/text.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "reductions/reduction_work.hpp"
#include "sim/context.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

namespace par::detail {
namespace {

/// A batch stays in the nearest cache between being stored and being combined.
constexpr std::size_t batch_bytes = 8192;
/// Long enough to hide what starting a node costs.
constexpr float node_nanoseconds = 3000;

index_t power_of_two_within(index_t count) {
  return static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<index_t>(count, 1))));
}

/// Uninitialised room for a reduction's values.
class value_buffer {
 public:
  value_buffer(const reduction_code& code, index_t count) : size_(code.value_size) {
    const std::size_t alignment = std::max<std::size_t>(code.value_alignment, 64);
    const std::size_t bytes = static_cast<std::size_t>(count) * size_;
    std::size_t room = bytes + alignment;
    memory_.reset(new (std::nothrow) std::byte[room]);
    if (!memory_) refuse_host_memory(room);
    void* start = memory_.get();
    start_ = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
  }

  std::byte* at(index_t position) const { return start_ + static_cast<std::size_t>(position) * size_; }

 private:
  std::size_t size_;
  std::unique_ptr<std::byte[]> memory_;
  std::byte* start_;
};

/// Works out nodes of the tree, on one thread.
class node_builder {
 public:
  /// No node has more than `longest` positions.
  node_builder(const reduction_code& code, const void* closure, index_t longest)
      : code_(code),
        closure_(closure),
        batch_(std::min(longest, power_of_two_within(static_cast<index_t>(batch_bytes / code.value_size)))),
        stack_(code, 2 * batch_ + 2 * static_cast<index_t>(std::bit_width(static_cast<std::uint64_t>(longest))) + 4) {}

  /// `fill(first, count, to)` writes the values of some positions.
  template <class Fill>
  void build(index_t first, index_t count, const Fill& fill, void* node) const {
    build_at(0, first, count, fill);
    std::memcpy(node, stack_.at(0), code_.value_size);
  }

  /// Combines the tree of `count` values into `total`, on its right.
  void add_tree(const value_buffer& values, index_t count, void* total) const {
    std::memcpy(stack_.at(0), total, code_.value_size);
    build_at(1, 0, count, [&](index_t first, index_t some, void* to) {
      std::memcpy(to, values.at(first), static_cast<std::size_t>(some) * code_.value_size);
    });
    code_.fold(closure_, stack_.at(0), 2);
    std::memcpy(total, stack_.at(0), code_.value_size);
  }

 private:
  template <class Fill>
  void build_at(index_t depth, index_t first, index_t count, const Fill& fill) const {
    if (count <= batch_) {
      fill(first, count, stack_.at(depth));
      return code_.fold(closure_, stack_.at(depth), count);
    }
    const index_t left = power_of_two_within(count - 1);
    build_at(depth, first, left, fill);
    build_at(depth + 1, first + left, count - left, fill);
    code_.fold(closure_, stack_.at(depth), 2);
  }

  const reduction_code& code_;
  const void* closure_;
  index_t batch_;
  value_buffer stack_;
};

/// The positions of the nodes that threads take: few where a position is slow, so that the load stays even.
index_t node_length(index_t size, float nanoseconds_each) {
  const index_t shortest = size / (index_t{64} * host::thread_count());
  const float timed = nanoseconds_each > 0 ? std::min(node_nanoseconds / nanoseconds_each, 1e9F) : 1;
  return power_of_two_within(std::max(shortest, std::min(static_cast<index_t>(timed), size / 8)));
}

}  // namespace

void reduction_work::run_on_host(const void* closure) const {
  const auto run_body = [this, closure](index_t first, index_t count, void* to) {
    run_located(space, first, first + count, what.where,
                [&](index_t& failed) { code_->run_positions(closure, space, first, first + count, failed, to); });
  };

  std::atomic<float>& nanoseconds_each = state_of(what).host_nanoseconds_each;
  const float each = nanoseconds_each.load(std::memory_order_relaxed);
  const index_t length = node_length(size, each), count = (size - 1) / length + 1;
  const value_buffer nodes(*code_, count);
  // The pool counts nodes, whose length changes from call to call. The body's own site counts positions.
  std::atomic<float> pace = each * static_cast<float>(length);
  host::run_chunks(pace, count, [&](index_t begin, index_t end) {
    const node_builder builder(*code_, closure, length);
    os::call_with_escape([&] {
      for (index_t node = begin; node < end; ++node) {
        builder.build(node * length, std::min(length, size - node * length), run_body, nodes.at(node));
      }
    });
  });
  nanoseconds_each.store(pace / static_cast<float>(length), std::memory_order_relaxed);
  const node_builder top(*code_, closure, count);
  os::call_with_escape([&] { top.add_tree(nodes, count, value_); });
}

void reduction_work::simulate(const void* closure, sim::context& checks) const {
  // Indices come in any order, so every value is kept until the last one is there.
  const value_buffer values(*code_, size);
  checks.for_each_index(space, [&](index_t position, const index_t* index) {
    checks.checks.result = {values.at(position), code_->value_size};
    code_->run_index(closure, index, values.at(position));
  });
  // The operation may hold arrays too, so it also runs under the checks.
  const node_builder top(*code_, closure, size);
  checks.checks.result = {static_cast<std::byte*>(value_), code_->value_size};
  checks.for_each_index({1, {range(1)}},
                        [&](index_t /*position*/, const index_t* /*index*/) { top.add_tree(values, size, value_); });
}

}  // namespace par::detail
