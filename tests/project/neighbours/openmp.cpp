// With OMP_PROC_BIND, OpenMP has pinned the main thread before main starts.
#include <algorithm>
#include <par/par.hpp>

#include "os/cgroup.hpp"

// The linter has no header for it.
extern "C" int omp_get_num_procs();

int main() {
  const long cores = std::min<long>(omp_get_num_procs(), par::detail::os::cgroup_cores());
  return par::cpu().multiprocessors() == cores ? 0 : 1;
}
