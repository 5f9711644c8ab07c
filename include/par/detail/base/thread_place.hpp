// Where a thread is in its kernel's grid.
#pragma once

namespace par {

/// One value for each axis of a block or a grid. Neighbouring threads differ in `x`.
template <class T>
struct xyz {
  T x, y, z;
  friend constexpr bool operator==(const xyz&, const xyz&) = default;
};

namespace detail {

struct thread_place {
  xyz<int> thread_idx, block_idx, block_dim, grid_dim;
};

}  // namespace detail
}  // namespace par
