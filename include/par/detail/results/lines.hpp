// Reductions with one result for each line of a space, as the headers hand them to the library. Each line has the
// tree of reduction.hpp. Long lines are cut into chunks, and a second kernel combines those.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/reduction.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

/// In place of an axis: the whole space is one line.
inline constexpr int every_axis = -1;

enum line_kernel : std::uint8_t {
  /// Lanes share a line of the last axis.
  plain_rows,
  wide_rows,
  /// A thread has a line of another axis to itself, beside its neighbours' lines.
  plain_columns,
  /// Or four such lines.
  wide_columns,
  joined_chunks,
  line_kernel_count
};

PAR_FN constexpr bool are_columns(int kernel) { return kernel == plain_columns || kernel == wide_columns; }

struct line_plan {
  index_t extent[max_rank];
  int axis;
  /// A group has `1 << shift` threads.
  std::uint32_t shift;
  std::uint32_t zero;
  /// `inner` is the distance between the positions of a line.
  index_t results, length, inner, chunk, chunks;
  /// The chunks of each result in turn.
  void* partials;
};

struct line_code {
  /// Its kernels are those for every_axis.
  reduction_code tree;
  /// Stores `count` roots, or as many empty results if `roots` is null.
  void (*store)(const void* closure, index_t first, index_t count, const void* roots);
  const void* (*identity)(const void* closure);
  const void* kernels[line_kernel_count];
};

void launch_lines(const task& what, const line_code& code, const index_space& space, int axis);

}  // namespace par::detail
