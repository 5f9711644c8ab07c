// One step of some elements, row by row.
#pragma once

#include "base/aligned_room.hpp"
#include "stencils/byte_cells.hpp"

namespace par::detail {

class host_rows {
 public:
  /// If the body throws, `failed` is the index that did. With `has_border`, the target holds a kept border already.
  host_rows(const stencil_code& code, const void* closure, const stencil_pass& pass, bool has_border, triple& failed);

  /// Takes positions in the grid. Returns the bits of the change, if the pass asks for it.
  unsigned long long run(index_t begin, index_t end);

 private:
  bool is_inner_row(const triple& at) const;

  /// A part is some of one row, or whole rows of one plane that are all inner ones.
  void run_part(const triple& first, const triple& size);
  void run_box(const byte_cells& from, const triple& first, const triple& size);
  void run_outer_row(triple first, index_t count);
  void run_edge(const triple& first, const triple& size);
  void run_carefully(const triple& first, const triple& size);

  const stencil_code& code_;
  const void* closure_;
  const stencil_pass& pass_;
  bool has_border_;
  triple& failed_;
  triple reach_;
  /// The rows that an outer row sees.
  aligned_room gathered_;
};

}  // namespace par::detail
