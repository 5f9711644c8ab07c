#include "base/text.hpp"

#include <par/detail/results/output.hpp>
#include <par/error.hpp>

namespace par::detail {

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
