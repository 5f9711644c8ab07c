#include "stencils/host_tile.hpp"

#include "stencils/host_passes.hpp"

#include <algorithm>

namespace par::detail {
namespace {

constexpr index_t line_bytes = 64;

/// The columns before the first that starts a cache line in every row, if a loop of their own would pay.
index_t ragged_columns(const byte_cells& rows, index_t width) {
  const bool is_regular = line_bytes % rows.size == 0 && rows.stride[0] * rows.size % line_bytes == 0 &&
                          rows.stride[1] * rows.size % line_bytes == 0;
  if (!is_regular || width * rows.size < 32 * line_bytes) return 0;
  return static_cast<index_t>((0 - reinterpret_cast<std::uintptr_t>(rows.start)) % line_bytes) / rows.size;
}

}  // namespace

host_tile::host_tile(const stencil_code& code, const void* closure, const stencil_pass& pass, const triple& first,
                     const triple& size, aligned_room& room)
    : code_(code), closure_(closure), pass_(pass), reach_(halo_of(code, 1)), own_{first, first} {
  const triple halo = halo_of(code, pass.steps);
  triple whole = with_halo(size, halo);
  const index_t in_line = parts_in(line_bytes, static_cast<index_t>(code.to_size));
  if (whole[2] > 8 * in_line) whole[2] = parts_in(whole[2], in_line) * in_line;
  for (int axis = 0; axis < 3; ++axis) {
    origin_[axis] = first[axis] - halo[axis];
    own_.end[axis] = std::min(first[axis] + size[axis], pass.extent[axis]);
  }
  stride_ = {whole[1] * whole[2], whole[2], 1};
  if (room.at(0) == nullptr) room = aligned_room(2 * volume_of(whole), code.to_size);
  buffers_[0] = room.at(0);
  buffers_[1] = room.at(volume_of(whole));
}

host_tile::box host_tile::grown(int steps) const {
  box whole{};
  for (int axis = 0; axis < 3; ++axis) {
    const index_t seen = pass_.rule == edge_rule::wrap   ? steps * reach_[axis]
                         : pass_.rule == edge_rule::keep ? 0
                                                         : reach_[axis];
    whole.first[axis] = std::max(own_.first[axis] - steps * reach_[axis], -seen);
    whole.end[axis] = std::min(own_.end[axis] + steps * reach_[axis], pass_.extent[axis] + seen);
  }
  return whole;
}

byte_cells host_tile::buffer(int which, const triple& at) const {
  return byte_cells(buffers_[which % 2], code_.to_size, stride_.data())
      .from({at[0] - origin_[0], at[1] - origin_[1], at[2] - origin_[2]});
}

template <class Use>
void host_tile::for_each_part(const box& whole, const triple& unused_rim, const Use& use) const {
  triple first{}, index{}, size{};
  const auto along = [&](int axis, const auto& inner) {
    const index_t extent = pass_.extent[axis];
    const bool wraps = pass_.rule == edge_rule::wrap;
    const index_t end = wraps ? whole.end[axis] : std::min(whole.end[axis], extent - unused_rim[axis]);
    first[axis] = wraps ? whole.first[axis] : std::max(whole.first[axis], unused_rim[axis]);
    for (; first[axis] < end; first[axis] += size[axis]) {
      index[axis] = source_of(first[axis], extent, pass_.rule);
      size[axis] = std::min(end - first[axis], extent - index[axis]);
      inner();
    }
  };
  along(0, [&] { along(1, [&] { along(2, [&] { use(first, index, size); }); }); });
}

void host_tile::copy_rim(const box& whole, const byte_cells& to) const {
  for (int axis = 0; axis < 3; ++axis) {
    for (const index_t side : {index_t{0}, pass_.extent[axis] - reach_[axis]}) {
      box part = whole;
      part.first[axis] = std::max(whole.first[axis], side);
      part.end[axis] = std::min(whole.end[axis], side + reach_[axis]);
      triple within{};
      within[axis] = part.first[axis] - whole.first[axis];
      if (part.first[axis] < part.end[axis])
        copy_cells(source_cells(code_, pass_, part.first), to.from(within), part.size());
    }
  }
}

void host_tile::fill_edges(const box& whole, int which) const {
  if (pass_.rule == edge_rule::wrap || pass_.rule == edge_rule::keep) return;
  const byte_cells outside = outside_of(code_, closure_);
  // Each axis copies whole slices, so the last brings the corners from those before it.
  for (int axis = 2; axis >= 0; --axis) {
    const index_t extent = pass_.extent[axis];
    triple size = whole.size(), at = whole.first, inside = whole.first;
    size[axis] = 1;
    for (; at[axis] < whole.end[axis]; ++at[axis]) {
      if (at[axis] >= 0) at[axis] = std::max(at[axis], extent);
      if (at[axis] >= whole.end[axis]) break;
      inside[axis] = source_of(at[axis], extent, pass_.rule);
      copy_cells(pass_.rule == edge_rule::constant ? outside : buffer(which, inside), buffer(which, at), size);
    }
  }
}

unsigned long long host_tile::run(triple& failed) const {
  const byte_cells target = target_cells(code_, pass_, own_.first);
  const bool keeps = pass_.rule == edge_rule::keep;
  // If no window crosses the border, the first step reads the array itself, and the last one writes it.
  bool is_direct = pass_.from_stride[2] == 1 && target.stride[2] == 1;
  for (int axis = 0; axis < 3 && !keeps; ++axis) {
    is_direct &= origin_[axis] >= 0 && own_.end[axis] + pass_.steps * reach_[axis] <= pass_.extent[axis];
  }
  if (!is_direct) {
    for_each_part(grown(pass_.steps), {}, [&](const triple& first, const triple& index, const triple& size) {
      copy_cells(source_cells(code_, pass_, index), buffer(0, first), size);
    });
    fill_edges(grown(pass_.steps), 0);
  }
  for (int step = 1; step <= pass_.steps; ++step) {
    const box whole = grown(pass_.steps - step);
    const bool writes_target = is_direct && step == pass_.steps;
    const auto written = [&](const triple& at) {
      return writes_target ? target.from({at[0] - own_.first[0], at[1] - own_.first[1], at[2] - own_.first[2]})
                           : buffer(step, at);
    };
    const auto run_part = [&](const triple& first, triple index, const triple& size) {
      const byte_cells from = is_direct && step == 1 ? source_cells(code_, pass_, first) : buffer(step - 1, first),
                       to = written(first);
      const index_t ragged = ragged_columns(to, size[2]);
      if (ragged > 0) {
        code_.run_box(closure_, box_between(from, to, {size[0], size[1], ragged}), index.data(), failed.data());
      }
      index[2] += ragged;
      const triple skipped{0, 0, ragged}, rest{size[0], size[1], size[2] - ragged};
      code_.run_box(closure_, box_between(from.from(skipped), to.from(skipped), rest), index.data(), failed.data());
    };
    for_each_part(whole, keeps ? reach_ : triple{}, run_part);
    // Each buffer needs it once.
    if (keeps && (step <= 2 || writes_target)) copy_rim(whole, written(whole.first));
    if (!is_direct) fill_edges(whole, step);
  }
  if (!is_direct) copy_cells(buffer(pass_.steps, own_.first), target, own_.size());
  if (pass_.change == nullptr) return 0;
  return change_between(code_, pass_, buffer(pass_.steps - 1, own_.first), target, own_.first, own_.size());
}

}  // namespace par::detail
