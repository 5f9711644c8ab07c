// Kokkos as a peer, on the device that it was built for. peers.hpp says what each function does.
#pragma once

#include <Kokkos_Core.hpp>

#ifndef __CUDACC__
#include "programs/cpu_peers.hpp"
#endif
#include "programs/raw.hpp"

namespace programs {

/// Kokkos gives a GPU's neighbouring threads the first index, so the axes are reversed.
template <class Body>
struct reversed {
  Body body;

  template <class Index>
  __device__ void operator()(Index x, Index y) const {
    body(y, x);
  }
  template <class Index>
  __device__ void operator()(Index x, Index y, Index z) const {
    body(z, y, x);
  }
};

template <class Body>
struct adding {
  Body body;
  __device__ void operator()(int i, double& total) const { total += body(i); }
};

template <class Body>
struct row_of_team {
  double* results;
  const int* starts;
  Body body;

  __device__ void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const int row = team.league_rank();
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, starts[row], starts[row + 1]), [&](int k, double& own) { own += body(row, k); },
        total);
    Kokkos::single(Kokkos::PerTeam(team), [&] { results[row] = total; });
  }
};

struct with_kokkos {
  static constexpr const char* name = "Kokkos";
  using counting = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

  template <class Body>
  static void each(int count, const Body& body) {
    Kokkos::parallel_for(counting(0, count), body);
  }

  /// On a CPU, rows with a vector loop are twice as fast as any tiles. On a GPU, its default tiles are slow.
  template <int Rank, class Body>
  static void each(const box<Rank>& space, const Body& body) {
#ifdef __CUDACC__
    using policy =
        Kokkos::MDRangePolicy<Kokkos::Rank<Rank, Kokkos::Iterate::Left, Kokkos::Iterate::Left>, Kokkos::IndexType<int>>;
    typename policy::point_type first, last;
    typename policy::tile_type tile;
    for (int axis = 0; axis < Rank; ++axis) {
      first[axis] = space.first[Rank - 1 - axis];
      last[axis] = first[axis] + space.count[Rank - 1 - axis];
      tile[axis] = axis == 0 ? 32 : axis == 1 ? 8 : 1;
    }
    Kokkos::parallel_for(policy(first, last, tile), reversed<Body>{body});
#else
    each(space.rows(), [=](int row) { run_rows(row, row + 1, space, body); });
#endif
  }

  template <class Body>
  static void sum_into(double* result, int count, const Body& body) {
    const Kokkos::View<double, Kokkos::MemoryUnmanaged> total(result);
    Kokkos::parallel_reduce(counting(0, count), adding<Body>{body}, total);
  }

  template <class Body>
  static void sum_rows(double* results, int rows, const int* starts, const Body& body) {
    Kokkos::parallel_for(Kokkos::TeamPolicy<>(rows, on_gpu ? 2 : 1, on_gpu ? 32 : 1),
                         row_of_team<Body>{results, starts, body});
  }
};

}  // namespace programs
