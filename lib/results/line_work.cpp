// Lines on the CPU and on the simulator. A strip is some lines that lie side by side, and are reduced together.
#include "results/line_work.hpp"

#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "reductions/node_builder.hpp"
#include "sim/context.hpp"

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

}  // namespace

line_work::line_work(const task& body, const line_code& code, const index_space& indices, int axis)
    : planned_work(body, indices, code.kernels), code_(&code), axis_(axis), length_(indices.axes[axis].size()) {
  for (int each = axis + 1; each < space.rank; ++each) inner_ *= space.axes[each].size();
  traits.least_gpu_threads = largest_loop_block;
  // Where one call is split into several launches, their first index is not the one that the user's promises are about.
  if (axis > 0 && !mode.splits_call) traits.cuts = work_traits::cutting::by_rows;
}

index_t line_work::outer() const {
  index_t count = 1;
  for (int each = 0; each < axis_; ++each) count *= space.axes[each].size();
  return count;
}

bool line_work::check(const signature& body, backend& /*on*/) const {
  check_indices(space, body, what.where);
  return outer() * inner_ > 0;
}

index_t line_work::widest() const {
  return std::clamp<index_t>(static_cast<index_t>(batch_bytes / 4 / code_->tree.value_size), 1, inner_);
}

index_t line_work::strips() const { return outer() * parts_in(inner_, widest()); }

line_work::strip_part line_work::part_at(index_t number, index_t chunk) const {
  const index_t across = parts_in(inner_, widest()), chunks = parts_in(length_, chunk);
  const index_t column = number % across * widest(), first = number / across % chunks * chunk;
  return {number / across / chunks, column, std::min(widest(), inner_ - column), first,
          std::min(chunk, length_ - first)};
}

line_work::node_source line_work::row_by_row(index_t length, value_source source) const {
  return [this, length, values = std::move(source)](const node_builder& builder, const strip_part& part) {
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
  index_t no_position = 0;
  int no_row = 0;
  if (!code_->run_four_rows(closure, firsts, steps, 0, 0, no_position, no_row, nullptr)) return {};

  const auto fused = [=, this](index_t first, index_t count, void* to) {
    const auto position = [&](index_t at, int row) {
      return (at / inner_ / groups * length_ + at / inner_ % groups * 4 + row) * inner_ + at % inner_;
    };
    int row = 0;
    run_located(
        space, position(first, 0), position(first + count - 1, 3) + 1, what.where,
        [&](index_t& failed) { code_->run_four_rows(closure, firsts, steps, first, first + count, failed, row, to); },
        [&](index_t failed) { return position(failed, row); });
    return count;
  };
  return [=, this](const node_builder& builder, const strip_part& part) {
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

void line_work::finish_strips(const void* closure, index_t first, index_t last, index_t length,
                              const node_source& nodes) const {
  node_builder builder(code_->tree, closure, length, widest());
  for (index_t number = first; number < last; ++number) {
    strip_part strip = inner_ == 1 ? strip_part{number, 0, 1, 0, length_} : part_at(number, length_);
    strip.count = length;
    builder.width = strip.width;
    code_->tree.store(closure, first_result() + strip.outer * inner_ + strip.column, strip.width,
                      nodes(builder, strip));
  }
}

void line_work::run_on_host(const void* closure) const {
  if (length_ == 0) return code_->tree.store(closure, 0, outer() * inner_, nullptr);
  const value_source body = [this, closure](index_t first, index_t count, void* to) {
    index_t stored = 0;
    run_located(space, first, first + count, what.where, [&](index_t& failed) {
      stored = code_->tree.run_positions(closure, space, first, first + count, failed, to, inner_ == 1);
    });
    return stored;
  };
  const node_source fused = four_rows_at_once(closure, body), of_body = fused ? fused : row_by_row(length_, body);
  const host::timed_parts parts(state_of(what).host_nanoseconds_each, length_, strips(), widest(), fused ? 4 : 1);
  if (parts.count == 1)
    return parts.run([&](index_t first, index_t last) { finish_strips(closure, first, last, length_, of_body); });

  const std::size_t value_size = code_->tree.value_size;
  const aligned_room nodes(outer() * parts.count * inner_, value_size);
  parts.run([&](index_t first, index_t last) {
    node_builder builder(code_->tree, closure, parts.length, widest());
    for (index_t number = first; number < last; ++number) {
      const strip_part part = part_at(number, parts.length);
      builder.width = part.width;
      std::memcpy(nodes.at((part.outer * parts.count + part.first / parts.length) * inner_ + part.column),
                  of_body(builder, part), static_cast<std::size_t>(part.width) * value_size);
    }
  });
  std::atomic<float> joining = 0.25F;
  host::timed_parts(joining, 1, strips(), parts.count * widest()).run([&](index_t first, index_t last) {
    finish_strips(closure, first, last, parts.count, row_by_row(parts.count, stored_in(nodes)));
  });
}

void line_work::simulate(const void* closure, sim::context& checks) const {
  const aligned_room values(size, code_->tree.value_size);
  const auto finish = [&] {
    const own_allocations of_the_trees;
    if (length_ == 0) return code_->tree.store(closure, 0, outer() * inner_, nullptr);
    finish_strips(closure, 0, strips(), length_, row_by_row(length_, stored_in(values)));
  };
  // A GPU stores some lines while others still run. So the last index stores them all, and races with any that uses
  // the output.
  index_t done = 0;
  checks.for_each_index(space, [&](index_t position, const index_t* index) {
    checks.checks.result = {values.at(position), code_->tree.value_size};
    code_->tree.run_index(closure, index, values.at(position));
    if (++done == size) finish();
  });
  if (size == 0) checks.for_each_index({1, {range(1)}}, [&](index_t, const index_t*) { finish(); });
}

void launch_lines(const task& what, const line_code& code, const index_space& space, int axis) {
  submit(line_work(what, code, space, axis));
}

}  // namespace par::detail
