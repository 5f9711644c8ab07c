// The programs' peers on the CPU. peers.hpp says what each function does.
#pragma once

#include <atomic>

#include "harness/threads.hpp"
#include "programs/raw.hpp"

namespace programs {

// Each takes its body by value, which lets the compiler keep the pointers in registers.

template <class Body>
void run_part(int begin, int end, Body body) {
#pragma omp simd
  for (int i = begin; i < end; ++i) body(i);
}

template <int Rank, class Body>
void run_rows(int begin, int end, box<Rank> space, Body body) {
  const int height = space.count[Rank - 2], width = space.width();
  for (int row = begin; row < end; ++row) {
    const int z = row / height, y = row % height;
#pragma omp simd
    for (int x = 0; x < width; ++x) space.call(body, z, y, x);
  }
}

template <class Body>
double sum_part(int begin, int end, Body body) {
  double total = 0;
#pragma omp simd reduction(+ : total)
  for (int i = begin; i < end; ++i) total += body(i);
  return total;
}

/// `Threads::share(count, work)` gives each core an equal part, as `work(begin, end)`.
template <class Threads>
struct on_cores : Threads {
  template <class Body>
  static void each(int count, const Body& body) {
    Threads::share(count, [&](int begin, int end) { run_part(begin, end, body); });
  }

  template <int Rank, class Body>
  static void each(const box<Rank>& space, const Body& body) {
    Threads::share(space.rows(), [&](int begin, int end) { run_rows(begin, end, space, body); });
  }

  template <class Body>
  static void sum_into(double* result, int count, const Body& body) {
    std::atomic<double> total = 0;
    Threads::share(count, [&](int begin, int end) { total += sum_part(begin, end, body); });
    *result = total;
  }

  template <class Body>
  static void sum_rows(double* results, int rows, const int* starts, const Body& body) {
    Threads::share(rows, [&](int begin, int end) {
      for (int row = begin; row < end; ++row) {
        results[row] = sum_part(starts[row], starts[row + 1], [=](int k) { return body(row, k); });
      }
    });
  }
};

struct openmp_threads {
  static constexpr const char* name = "OpenMP";

  template <class Work>
  static void share(std::int64_t count, const Work& work) {
    static const int parts = par::cpu().multiprocessors();
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; ++part) {
      work(static_cast<int>(count * part / parts), static_cast<int>(count * (part + 1) / parts));
    }
  }
};

struct standard_threads {
  static constexpr const char* name = "std::thread";

  template <class Work>
  static void share(int count, const Work& work) {
    bench::in_threads(count, work);
  }
};

using first_peer = on_cores<openmp_threads>;
using second_peer = on_cores<standard_threads>;

inline double fetch(const double* value) { return *value; }
inline void wait_for_peers() {}

}  // namespace programs
