// Checks the shapes of a product, and cuts its depth.
#include "base/rounding.hpp"
#include "base/text.hpp"

#include <par/detail/products/product.hpp>
#include <par/error.hpp>

#include <algorithm>

namespace par::detail {

product_shape shape_of_product(const index_space& out, const index_space& a, const index_space& b,
                               const std::source_location& where) {
  const auto rows = [](const index_space& of) { return of.axes[of.rank - 2].size(); };
  const auto columns = [](const index_space& of) { return of.axes[of.rank - 1].size(); };
  const auto refuse_with = [&](const auto&... cause) {
    throw error(text("par: product_into at ", place_text(where), " has tables of ", shape_text(a), " and ",
                     shape_text(b), ", and ", cause...));
  };
  if (columns(a) != rows(b)) {
    refuse_with("the first's ", columns(a), " columns are not the second's ", rows(b),
                " rows. To compare rows with rows, pass b.transposed()");
  }
  const index_t batch = out.rank == 3 ? out.axes[0].size() : 1;
  for (const index_space& table : {a, b}) {
    if (table.rank == 2 || (out.rank == 3 && table.axes[0].size() == batch)) continue;
    refuse_with("an output of ", shape_text(out),
                ". A batch needs the same first axis in the output and in each table of three axes");
  }
  if (rows(out) != rows(a) || columns(out) != columns(b)) {
    refuse_with("an output of ", shape_text(out), ". It needs ", rows(a), " rows and ", columns(b), " columns");
  }

  // Few results have to be cut into about this many tiles to fill a large GPU. A kernel counts a chunk's steps in an
  // int.
  constexpr index_t side = 64, enough_tiles = 768, shortest_chunk = 256, longest_chunk = index_t{1} << 30;
  const index_t depth = rows(b),
                tiles = std::max<index_t>(parts_in(rows(out), side) * parts_in(columns(out), side) * batch, 1);
  const index_t wanted = tiles <= enough_tiles / 6 ? enough_tiles / tiles : 1;
  const index_t chunk_depth = std::clamp(parts_in(parts_in(depth, wanted), 32) * 32, shortest_chunk, longest_chunk);
  return {batch, rows(out), columns(out), depth, parts_in(depth, chunk_depth), chunk_depth};
}

}  // namespace par::detail
