// Published benchmarks on the GPU, against hand-written CUDA, Thrust and CUB, and Kokkos.
#include "programs/all.hpp"

void bench::suite() { programs::run_all("GPU "); }
