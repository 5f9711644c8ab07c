#include "stencils/host_rows.hpp"

#include "stencils/host_passes.hpp"

#include <algorithm>

namespace par::detail {
namespace {

/// Short rows go together, but their ends should still be in the nearest cache when their turn comes.
constexpr index_t longest_part = 1024;
/// A shorter row does not repay the copying of its neighbours.
constexpr index_t least_gathered = 8, most_gathered = 256;

}  // namespace

host_rows::host_rows(const stencil_code& code, const void* closure, const stencil_pass& pass, bool has_border,
                     triple& failed)
    : code_(code), closure_(closure), pass_(pass), has_border_(has_border), failed_(failed), reach_(halo_of(code, 1)) {}

bool host_rows::is_inner_row(const triple& at) const {
  return !is_near_border(at[0], pass_.extent[0], static_cast<int>(reach_[0])) &&
         !is_near_border(at[1], pass_.extent[1], static_cast<int>(reach_[1]));
}

unsigned long long host_rows::run(index_t begin, index_t end) {
  const index_t height = pass_.extent[1], width = pass_.extent[2], most_rows = parts_in(longest_part, width);
  unsigned long long change = 0;
  while (begin < end) {
    const triple first{begin / width / height, begin / width % height, begin % width};
    triple size{1, 1, std::min(end - begin, width - first[2])};
    if (size[2] == width && is_inner_row(first)) {
      size[1] = std::min({(end - begin) / width, height - reach_[1] - first[1], most_rows});
    }
    pass_.steps > 0 ? run_part(first, size)
                    : copy_cells(source_cells(code_, pass_, first), target_cells(code_, pass_, first), size);
    if (pass_.steps > 0 && pass_.change != nullptr) {
      change = std::max(change, change_between(code_, pass_, source_cells(code_, pass_, first),
                                               target_cells(code_, pass_, first), first, size));
    }
    begin += volume_of(size);
  }
  return change;
}

void host_rows::run_part(const triple& first, const triple& size) {
  if (pass_.from_stride[2] != 1 || pass_.to_stride[2] != 1) return run_carefully(first, size);
  const index_t end = first[2] + size[2];
  const index_t left = std::max(first[2], reach_[2]), right = std::min(end, pass_.extent[2] - reach_[2]);
  const triple start{first[0], first[1], left};
  if (left < right && is_inner_row(first)) {
    run_box(source_cells(code_, pass_, start), start, {1, size[1], right - left});
  } else if (right - left >= least_gathered && pass_.rule != edge_rule::keep) {
    run_outer_row(start, right - left);
  } else {
    return run_edge(first, size);
  }
  run_edge(first, {1, size[1], left - first[2]});
  run_edge({first[0], first[1], right}, {1, size[1], end - right});
}

void host_rows::run_box(const byte_cells& from, const triple& first, const triple& size) {
  code_.run_box(closure_, box_between(from, target_cells(code_, pass_, first), size), first.data(), failed_.data());
}

/// Its neighbours are copied to where strides find them, so that it runs in vectors too.
void host_rows::run_outer_row(triple first, index_t count) {
  const triple sides = with_halo({1, 1, most_gathered}, reach_), stride{sides[1] * sides[2], sides[2], 1};
  if (gathered_.at(0) == nullptr) gathered_ = aligned_room(volume_of(sides), code_.from_size);
  const byte_cells copy(gathered_.at(0), code_.from_size, stride.data());
  for (const index_t end = first[2] + count; first[2] < end; first[2] += most_gathered) {
    const index_t width = std::min(most_gathered, end - first[2]);
    for (index_t plane = 0; plane < sides[0]; ++plane) {
      for (index_t row = 0; row < sides[1]; ++row) {
        const index_t z = first[0] + plane - reach_[0], y = first[1] + row - reach_[1];
        const triple seen{source_of(z, pass_.extent[0], pass_.rule), source_of(y, pass_.extent[1], pass_.rule),
                          first[2] - reach_[2]};
        const bool is_outside = pass_.rule == edge_rule::constant && (seen[0] != z || seen[1] != y);
        copy_cells(is_outside ? outside_of(code_, closure_) : source_cells(code_, pass_, seen),
                   copy.from({plane, row, 0}), {1, 1, width + 2 * reach_[2]});
      }
    }
    run_box(copy.from(reach_), first, {1, 1, width});
  }
}

void host_rows::run_edge(const triple& first, const triple& size) {
  if (pass_.rule != edge_rule::keep || !code_.has_one_type) return run_carefully(first, size);
  if (size[2] > 0 && !has_border_)
    copy_cells(source_cells(code_, pass_, first), target_cells(code_, pass_, first), size);
}

void host_rows::run_carefully(const triple& first, const triple& size) {
  for (index_t row = 0; row < size[1] && size[2] > 0; ++row) {
    failed_ = {first[0], first[1] + row, first[2]};
    code_.run_carefully(closure_, pass_, failed_.data(), size[2]);
  }
}

}  // namespace par::detail
