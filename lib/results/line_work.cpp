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

line_work::node_source line_work::row_by_row(index_t length, value_source source) const {
  return [this, length, values = std::move(source)](const node_builder& builder, const piece& part) {
    const index_t start = part.outer * length * inner_ + part.column;
    return builder.build(part.first, part.count, rows_from(values, start, inner_, part.width, code_->tree.value_size));
  };
}

line_work::node_source line_work::four_rows_at_once(const void* closure, const value_source& body) const {
  if (code_->run_four_rows == nullptr || inner_ == 1 || length_ < 16) return {};
  const range line = space.axes[axis_];
  const index_t groups = length_ / 4;
  index_space firsts = space;
  firsts.axes[axis_] = range(line.first(), line[4 * groups - 1], 4 * line.step());
  row_steps steps{};
  steps.on[axis_] = line.step();
  row_failure unused;
  if (!code_->run_four_rows(closure, firsts, steps, 0, 0, unused, nullptr)) return {};

  const auto fused = [=, this](index_t first, index_t count, void* to) {
    const auto position = [&](index_t at, int row) {
      return (at / inner_ / groups * length_ + at / inner_ % groups * 4 + row) * inner_ + at % inner_;
    };
    row_failure failure;
    try {
      os::call_with_escape([&] { code_->run_four_rows(closure, firsts, steps, first, first + count, failure, to); });
    } catch (const body_fault&) {
      const bool is_known = failure.position >= 0;
      const index_t low = is_known ? position(failure.position, failure.row) : position(first, 0);
      std::rethrow_exception(
          located_failure(positions_text(space, low, is_known ? low : position(first + count - 1, 3), what.where)));
    }
    return count;
  };
  return [=, this](const node_builder& builder, const piece& part) {
    const std::size_t value_size = code_->tree.value_size;
    const auto whole_groups =
        rows_from(fused, part.outer * groups * inner_ + part.column, inner_, part.width, value_size);
    const auto rows = rows_from(body, part.outer * length_ * inner_ + part.column, inner_, part.width, value_size);
    return builder.build(part.first / 4, parts_in(part.count, 4), [&](index_t first, index_t count, void* to) {
      const index_t whole = std::min(count, groups - first);
      whole_groups(first, whole, to);
      if (whole < count) {
        void* const last = static_cast<std::byte*>(to) + whole * part.width * value_size;
        code_->tree.fold_rows(closure, last, rows(4 * groups, length_ % 4, last), part.width);
      }
      return count;
    });
  };
}

void line_work::finish_strips(const void* closure, index_t begin, index_t end, index_t length,
                              const node_source& nodes) const {
  node_builder builder(code_->tree, closure, length, widest());
  for (index_t number = begin; number < end; ++number) {
    piece strip = inner_ == 1 ? piece{number, 0, 1, 0, length_} : piece_at(number, length_);
    strip.count = length;
    builder.width = strip.width;
    code_->store(closure, strip.outer * inner_ + strip.column, strip.width, nodes(builder, strip));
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
  const node_source fused = four_rows_at_once(closure, body), of_body = fused ? fused : row_by_row(length_, body);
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
  const index_t chunk = power_of_two_over(std::max(
      {parts_in(length_, parts_in(index_t{32} * host::thread_count(), strips())), timed, index_t{fused ? 4 : 1}}));
  const index_t chunks = parts_in(length_, chunk);
  if (chunks == 1) {
    return run_parts(each, strips(), size,
                     [&](index_t begin, index_t end) { finish_strips(closure, begin, end, length_, of_body); });
  }
  const std::size_t value_size = code_->tree.value_size;
  const aligned_room nodes(outer_ * chunks * inner_, value_size);
  run_parts(each, strips() * chunks, size, [&](index_t begin, index_t end) {
    node_builder builder(code_->tree, closure, chunk, widest());
    for (index_t number = begin; number < end; ++number) {
      const piece part = piece_at(number, chunk);
      builder.width = part.width;
      std::memcpy(nodes.at((part.outer * chunks + part.first / chunk) * inner_ + part.column), of_body(builder, part),
                  static_cast<std::size_t>(part.width) * value_size);
    }
  });
  std::atomic<float> joining = 0.25F;
  run_parts(joining, strips(), outer_ * chunks * inner_, [&](index_t begin, index_t end) {
    finish_strips(closure, begin, end, chunks, row_by_row(chunks, stored_in(nodes)));
  });
}

void line_work::simulate(const void* closure, sim::context& checks) const {
  const aligned_room values(size, code_->tree.value_size);
  const auto finish = [&] {
    const sim::own_allocations of_the_trees;
    if (length_ == 0) return code_->store(closure, 0, outer_ * inner_, nullptr);
    finish_strips(closure, 0, strips(), length_, row_by_row(length_, stored_in(values)));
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

void require_output_holds(const range& indices, index_t lowest, index_t highest, const std::source_location& where) {
  const index_t size = indices.size();
  for (const index_t end : {size > 0 ? indices.first() : -1, size > 0 ? indices[size - 1] : -1}) {
    if (end >= lowest && end <= highest) continue;
    throw error(text("par: the reduction at ", place_text(where), " can give the index ", end,
                     ", but its output holds only ", lowest, " to ", highest, "; give it an array of par::index_t"));
  }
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
