// The peers that this compiler can build. A program's loops are written once for all of them, with these functions:
//   each(count or box, f)                calls f(indices...)
//   sum_into(result, count, f)           leaves the sum of f(i) where the loops run; fetch(result) brings it home
//   sum_rows(results, rows, starts, f)   sums f(row, k) for starts[row] <= k < starts[row + 1]
#pragma once

#ifdef __CUDACC__
#include "programs/gpu_peers.hpp"
#else
#include "programs/cpu_peers.hpp"
#endif
#ifdef HAS_KOKKOS
#include "programs/kokkos_peer.hpp"
#endif

namespace programs {

template <class Use>
void for_each_peer(const Use& use) {
  use(first_peer{});
  use(second_peer{});
#ifdef HAS_KOKKOS
  use(with_kokkos{});
#endif
}

}  // namespace programs
