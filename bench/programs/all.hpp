// Published benchmarks, written as a newcomer to par would, and again for its peers.
#pragma once

#include "programs/apps.hpp"
#include "programs/babel_stream.hpp"
#include "programs/basic.hpp"
#include "programs/lcals.hpp"
#include "programs/nas_cg.hpp"
#include "programs/nas_mg.hpp"
#include "programs/polybench.hpp"

namespace programs {

/// `prefix` tells the work of one build from that of another.
inline void run_all(const std::string& prefix) {
#ifdef HAS_KOKKOS
  const Kokkos::ScopeGuard started;
#endif
  const auto run = [&](const char* name, int size, void (*program)(trial&)) {
    trial attempt(prefix + name, size);
    if (bench::is_wanted(prefix + name)) program(attempt);
  };

  // The CPU has each suite's default size, which would be over before a GPU had started.
  const int stream = 1 << (on_gpu ? 27 : 25), kernel = on_gpu ? 1 << 24 : 1'000'000;
  run("Stream COPY", stream, babel_stream::copy);
  run("Stream MUL", stream, babel_stream::mul);
  run("Stream ADD", stream, babel_stream::add);
  run("Stream TRIAD", stream, babel_stream::triad);
  run("Stream DOT", stream, babel_stream::dot);

  run("Basic DAXPY", kernel, basic::daxpy);
  run("Basic IF_QUAD", kernel, basic::if_quad);
  run("Basic MULADDSUB", kernel, basic::muladdsub);
  run("Basic NESTED_INIT", kernel, basic::nested_init);
  run("Basic PI_REDUCE", kernel, basic::pi_reduce);
  run("Basic TRAP_INT", kernel, basic::trap_int);

  run("Lcals EOS", kernel, lcals::eos);
  run("Lcals FIRST_DIFF", kernel, lcals::first_diff);
  run("Lcals HYDRO_1D", kernel, lcals::hydro_1d);
  run("Lcals PLANCKIAN", kernel, lcals::planckian);
  run("Lcals TRIDIAG_ELIM", kernel, lcals::tridiag_elim);

  run("Polybench FDTD_2D", kernel, polybench::fdtd_2d);
  run("Polybench GEMM", kernel, polybench::gemm);
  run("Polybench HEAT_3D", kernel, polybench::heat_3d);
  run("Polybench JACOBI_2D", kernel, polybench::jacobi_2d);
  run("Polybench MVT", kernel, polybench::mvt);

  run("Apps FIR", kernel, apps::fir);
  run("Apps LTIMES", kernel, apps::ltimes);
  run("Apps PRESSURE", kernel, apps::pressure);
  run("Apps VOL3D", kernel, apps::vol3d);

  static constexpr nas_cg::problem matrix = on_gpu ? nas_cg::class_b : nas_cg::class_a;
  static constexpr nas_mg::problem cube = on_gpu ? nas_mg::class_b : nas_mg::class_a;
  run("NAS CG", matrix.rows, [](trial& t) { nas_cg::solve(t, matrix); });
  run("NAS MG", cube.side * cube.side * cube.side, [](trial& t) { nas_mg::solve(t, cube); });
}

}  // namespace programs
