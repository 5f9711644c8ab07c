// The loops that call a stencil's body on the host.
#pragma once

#include <par/config.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/stencils/stencil_closure.hpp>

#include <cstring>
#include <utility>

namespace par::detail {

template <class Closure>
struct host_stencil {
  using from_type = typename Closure::from_type;
  using to_type = typename Closure::to_type;
  using body_closure = closure<typename Closure::body_type>;
  static constexpr int rank = Closure::rank;

  static void run_box(const void* erased, const stencil_pass& box, const index_t* first, index_t* failed) {
    const body_closure* const body = static_cast<const Closure*>(erased);
    const auto in_clone = [&](const void* rebuilt) PAR_DETAIL_FLATTEN {
      with_bound_copy<body_closure>(
          rebuilt, [&](const body_closure& own) PAR_DETAIL_FLATTEN { run_rows(own, box, first, failed); });
    };
    // A body that writes nothing needs no proof.
    if (!try_clone<body_closure>(widest_vectors(), body, in_clone)) run_copy(body, box, first, failed);
  }

  PAR_DETAIL_FLATTEN static void run_carefully(const void* erased, const stencil_pass& pass, index_t* at,
                                               index_t count) {
    for (const index_t end = at[2] + count; at[2] < end; ++at[2]) {
      const to_type value = static_cast<const Closure*>(erased)->value_at(pass, at);
      std::memcpy(pass.to + offset_in(pass.to_stride, at[0], at[1], at[2]) * index_t{sizeof value}, &value,
                  sizeof value);
    }
  }

  static unsigned long long largest_change(const void* before, const void* after, index_t count) {
    change_meter<to_type> meter;
    for (index_t k = 0; k < count; ++k) {
      meter.note(static_cast<const to_type*>(before)[k], static_cast<const to_type*>(after)[k]);
    }
    return meter.result();
  }

  static void store_watched(const void* erased, bool is_way_back, const index_t* index, const void* value) {
    const Closure& arrays = *static_cast<const Closure*>(erased);
    [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      const void* const source = &arrays.from(index[Axes]...);
      void* const target = &arrays.to(index[Axes]...);
      std::memcpy(is_way_back ? const_cast<void*>(source) : target, value, sizeof(to_type));
    }(std::make_integer_sequence<int, rank>{});
  }

 private:
  PAR_DETAIL_FLATTEN static void run_copy(const body_closure* shared, const stencil_pass& box, const index_t* first,
                                          index_t* failed) {
    with_bound_copy<body_closure>(shared, [&](const body_closure& own) { run_rows(own, box, first, failed); });
  }

  PAR_DETAIL_PASSES_ON static void run_rows(const body_closure& own, const stencil_pass box, const index_t* first,
                                            index_t* failed) {
    const per_axis<rank> stride = own_axes<rank>(box.from_stride[0], box.from_stride[1], index_t{1});
    const index_t left = first[2];
    index_t plane = 0, row = 0, column = 0;
    try {
      for (plane = 0; plane < box.extent[0]; ++plane) {
        for (row = 0; row < box.extent[1]; ++row) {
          const from_type* const from =
              reinterpret_cast<const from_type*>(box.from) + offset_in(box.from_stride, plane, row, index_t{0});
          to_type* const to = reinterpret_cast<to_type*>(box.to) + offset_in(box.to_stride, plane, row, index_t{0});
          const index_t z = first[0] + plane, y = first[1] + row;
          PAR_DETAIL_INDEPENDENT
          for (column = 0; column < box.extent[2]; ++column) {
            to[column] = Closure::apply(own.body, {from + column, stride, own_axes<rank>(z, y, left + column)});
          }
        }
      }
    } catch (...) {
      failed[0] = first[0] + plane, failed[1] = first[1] + row, failed[2] = left + column;
      throw;
    }
  }
};

}  // namespace par::detail
