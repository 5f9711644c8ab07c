// A table, a list and scratch in every kind of loop on the CPU.
#include "harness/arguments.hpp"

void bench::suite() {
  arguments::run_all("CPU ", 1 << 25, [] {});
}
