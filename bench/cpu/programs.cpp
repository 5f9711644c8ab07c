// Published benchmarks on the CPU, against OpenMP, std::thread and Kokkos.
#include "programs/all.hpp"

void bench::suite() {
  const auto on_cpu = par::use(par::cpu());
#ifdef IS_NATIVE
  programs::run_all("native ");
#else
  programs::run_all("CPU ");
#endif
}
