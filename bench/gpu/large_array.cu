// Filling 4 GiB and reading one element. It is wrong if it moves 1 MiB, or makes a copy on the host.
#include <sys/resource.h>

#include <cstdio>
#include <par/par.hpp>

#include "harness/contest.hpp"
#include "harness/cuda.hpp"

namespace {

constexpr int count = 1 << 30;

__global__ void count_up(int* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = static_cast<int>(i) + 1;
}

long peak_host_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int last_with_par() {
  const auto values = par::empty<int>(count);
  par::for_each(count, [=] __device__(int i) { values[i] = i + 1; });
  return values.get(count - 1);
}

int last_by_hand() {
  const bench::device_buffer<int> values(count);
  count_up<<<count / 256, 256>>>(values.get());
  int last = 0;
  bench::check(cudaMemcpy(&last, values.get() + count - 1, sizeof last, cudaMemcpyDeviceToHost));
  return last;
}

}  // namespace

void bench::suite() {
  const std::string work = "fill 4 GiB, get one";
  if (!is_wanted(work)) return;
  int last = 0;
  const checker is_right = [&](const action& run) {
    last = 0;
    run();
    return last == count;
  };
  const checker is_right_and_frugal = [&](const action& run) {
    const par::transfer_totals before = par::transfers();
    const bool right = is_right(run);
    const par::transfer_totals after = par::transfers();
    const long long moved = after.bytes_to_device + after.bytes_to_host - before.bytes_to_device - before.bytes_to_host;
    std::fprintf(stderr, "par moved %lld bytes, and the process peaked at %ld MiB of host memory\n", moved,
                 peak_host_kibibytes() >> 10);
    return right && moved < 1 << 20 && peak_host_kibibytes() < 2 << 20;
  };
  contest peers(work, count, 4.0 * count, wait_for_gpu);
  peers.enter("par", [&] { last = last_with_par(); }, is_right_and_frugal);
  peers.enter("hand-written", [&] { last = last_by_hand(); }, is_right);
  peers.run();
}
