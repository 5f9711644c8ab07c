// A table, a list and scratch in every kind of loop on a GPU.
#include "harness/arguments.hpp"
#include "harness/cuda.hpp"

void bench::suite() { arguments::run_all("", 1 << 27, wait_for_gpu); }
