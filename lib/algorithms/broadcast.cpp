#include "base/text.hpp"

#include <par/detail/algorithms/broadcast.hpp>
#include <par/error.hpp>

namespace par::detail {

void stretch(const layout& input, const layout& output, index_t* extents, index_t* strides) {
  bool fits = true;
  for (int from_end = 1; from_end <= std::max(input.rank, output.rank); ++from_end) {
    const int axis = output.rank - from_end, own = input.rank - from_end;
    const index_t extent = own >= 0 ? input.extent[own] : 1;
    fits &= extent == 1 || (axis >= 0 && extent == output.extent[axis]);
    if (axis < 0) continue;
    extents[axis] = output.extent[axis];
    // An axis of one element keeps its stride, and so its wide loads.
    strides[axis] = own >= 0 && extent == output.extent[axis] ? input.stride[own] : 0;
  }
  if (fits) return;
  throw error(
      text("par: map_into cannot stretch an input of shape ", shape_text(std::span(input.extent).first(input.rank)),
           " to its output's, ", shape_text(std::span(output.extent).first(output.rank)),
           ". Counted from the last axis, each extent must be the output's or 1; reshape(n, 1) makes a column"));
}

}  // namespace par::detail
