// Reductions with one result for each line of a space, as the headers hand them to the library. Each line has the
// tree of reduction.hpp. Long lines are cut into chunks, and a second kernel combines those.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/reduction.hpp>

#include <cstdint>

namespace par::detail {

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
  /// The place of the launch's first result in the output. Only a piece has one other than 0.
  index_t first_result;
};

/// What each index gains from one position of a line to the next.
struct row_steps {
  index_t on[max_rank - 1];
  /// Always 0, which the compiler cannot know.
  std::uint32_t zero;
};

struct line_code {
  /// It has no kernels of its own.
  reduction_code tree;
  /// Writes the node of four rows for some positions of `firsts`, or returns false if the loop cannot vectorise. It may
  /// be null. If the body throws, `failed` and `failed_row` say where.
  bool (*run_four_rows)(const void* closure, const index_space& firsts, const row_steps& steps, index_t begin,
                        index_t end, index_t& failed, int& failed_row, void* nodes);
  const void* kernels[line_kernel_count];
};

void launch_lines(const task& what, const line_code& code, const index_space& space, int axis);

}  // namespace par::detail
