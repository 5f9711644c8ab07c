// Lines on the CPU and on the simulator. A strip is some lines that lie side by side, and are reduced together.
#include "results/line_work.hpp"

#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/text.hpp"
#include "host/parallel.hpp"
#include "launch/launch.hpp"
#include "launch/site.hpp"
#include "reductions/node_builder.hpp"
#include "sim/allocations.hpp"
#include "sim/context.hpp"

#include <par/detail/results/output.hpp>

namespace par::detail {
namespace {

/// The rows of a strip whose lines are `inner` positions apart, from the position `start`.
template <class Source>
auto rows_from(const Source& source, index_t start, index_t inner, index_t width, std::size_t value_size) {
  return [=, &source](index_t first, index_t count, void* to) {
    if (inner == 1) return source(start + first, count, to);
    if (width == inner) return source(start + first * inner, count * inner, to) / inner;
    for (index_t row = 0; row < count; ++row) {
      source(start + (first + row) * inner, width, static_cast<std::byte*>(to) + row * width * value_size);
    }
    return count;
  };
}

auto stored_in(const aligned_room& values) {
  return [&values](index_t first, index_t count, void* to) {
    std::memcpy(to, values.at(first), static_cast<std::size_t>(values.at(count) - values.at(0)));
    return count;
  };
}

}  // namespace

line_work::line_work(const task& body, const line_code& code, const index_space& indices, int axis)
    : planned_work(body, indices), code_(&code), axis_(axis) {
  for (int each = 0; each < space.rank; ++each) {
    (axis == every_axis || each == axis ? length_ : each < axis ? outer_ : inner_) *= space.axes[each].size();
  }
}

bool line_work::check(const signature& body, backend& /*on*/) const {
  check_indices(space, body, what.where);
  return outer_ * inner_ > 0;
}

index_t line_work::widest() const {
  return std::clamp<index_t>(static_cast<index_t>(batch_bytes / 4 / code_->tree.value_size), 1, inner_);
}

index_t line_work::strips() const { return outer_ * parts_in(inner_, widest()); }

line_work::piece line_work::piece_at(index_t number, index_t chunk) const {
  const index_t across = parts_in(inner_, widest()), chunks = parts_in(length_, chunk);
  const index_t column = number % across * widest(), first = number / across % chunks * chunk;
  return {number / across / chunks, column, std::min(widest(), inner_ - column), first,
          std::min(chunk, length_ - first)};
}

void line_work::finish_strips(const void* closure, index_t begin, index_t end, index_t length,
                              const value_source& source) const {
  node_builder builder(code_->tree, closure, length, widest());
  for (index_t number = begin; number < end; ++number) {
    const piece strip = inner_ == 1 ? piece{number, 0, 1, 0, length_} : piece_at(number, length_);
    builder.width = strip.width;
    const auto rows =
        rows_from(source, strip.outer * length * inner_ + strip.column, inner_, strip.width, code_->tree.value_size);
    code_->store(closure, strip.outer * inner_ + strip.column, strip.width, builder.build(0, length, rows));
  }
}

void line_work::run_on_host(const void* closure) const {
  if (length_ == 0) return code_->store(closure, 0, outer_ * inner_, nullptr);
  const value_source body = [this, closure](index_t first, index_t count, void* to) {
    index_t stored = 0;
    run_located(space, first, first + count, what.where, [&](index_t& failed) {
      stored = code_->tree.run_positions(closure, space, first, first + count, failed, to, inner_ == 1);
    });
    return stored;
  };
  // The body's site counts positions, and the pool counts parts.
  std::atomic<float>& each = state_of(what).host_nanoseconds_each;
  const auto run_parts = [&](std::atomic<float>& pace_of_position, index_t parts, index_t positions, const auto& run) {
    const float length = static_cast<float>(positions) / static_cast<float>(parts);
    std::atomic<float> pace = pace_of_position * length;
    host::run_chunks(pace, parts, [&](index_t begin, index_t end) { os::call_with_escape([&] { run(begin, end); }); });
    pace_of_position = pace / length;
  };

  constexpr float part_nanoseconds = 3000;
  const index_t timed = each > 0 ? static_cast<index_t>(std::min(part_nanoseconds / each, 1e9F)) / widest() : 1;
  const index_t chunk =
      power_of_two_over(std::max(parts_in(length_, parts_in(index_t{32} * host::thread_count(), strips())), timed));
  const index_t chunks = parts_in(length_, chunk);
  if (chunks == 1) {
    return run_parts(each, strips(), size,
                     [&](index_t begin, index_t end) { finish_strips(closure, begin, end, length_, body); });
  }
  const std::size_t value_size = code_->tree.value_size;
  const aligned_room nodes(outer_ * chunks * inner_, value_size);
  run_parts(each, strips() * chunks, size, [&](index_t begin, index_t end) {
    node_builder builder(code_->tree, closure, chunk, widest());
    for (index_t number = begin; number < end; ++number) {
      const piece part = piece_at(number, chunk);
      builder.width = part.width;
      const auto rows = rows_from(body, part.outer * length_ * inner_ + part.column, inner_, part.width, value_size);
      std::memcpy(nodes.at((part.outer * chunks + part.first / chunk) * inner_ + part.column),
                  builder.build(part.first, part.count, rows), static_cast<std::size_t>(part.width) * value_size);
    }
  });
  std::atomic<float> joining = 0.25F;
  run_parts(joining, strips(), outer_ * chunks * inner_,
            [&](index_t begin, index_t end) { finish_strips(closure, begin, end, chunks, stored_in(nodes)); });
}

void line_work::simulate(const void* closure, sim::context& checks) const {
  const aligned_room values(size, code_->tree.value_size);
  const auto finish = [&] {
    const sim::own_allocations of_the_trees;
    if (length_ == 0) return code_->store(closure, 0, outer_ * inner_, nullptr);
    finish_strips(closure, 0, strips(), length_, stored_in(values));
  };
  // A GPU stores some lines while others still run, so the last index stores them all, and races with any that uses
  // the output. One result comes after every index.
  const bool stores_afterwards = axis_ == every_axis || size == 0;
  index_t done = 0;
  checks.for_each_index(space, [&](index_t position, const index_t* index) {
    checks.checks.result = {values.at(position), code_->tree.value_size};
    code_->tree.run_index(closure, index, values.at(position));
    if (++done == size && !stores_afterwards) finish();
  });
  if (stores_afterwards) checks.for_each_index({1, {range(1)}}, [&](index_t, const index_t*) { finish(); });
}

void launch_lines(const task& what, const line_code& code, const index_space& space, int axis) {
  submit(line_work(what, code, space, axis));
}

void require_output_shape(const index_space& out, const index_space& results, const std::source_location& where) {
  const auto extents = [](const index_space& of) {
    std::vector<index_t> all;
    for (const range& along : std::span(of.axes).first(of.rank)) all.push_back(along.size());
    return all;
  };
  if (results.rank == 0 ? out.size() == 1 : extents(out) == extents(results)) return;
  throw error(text("par: the reduction at ", place_text(where), " gives ",
                   results.rank == 0 ? "one result" : text("results of shape ", shape_text(results)),
                   ", but its output has the shape ", shape_text(out),
                   ". par::along(axis, space) gives one for each place on the other axes, and par::segments one for "
                   "each segment"));
}

}  // namespace par::detail
