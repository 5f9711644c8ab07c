// One function for each index, run by std::thread and by par.
//   vector_add [elements]
#include <iomanip>
#include <iostream>
#include <par/par.hpp>
#include <thread>
#include <vector>

#include "command_line.hpp"
#include "threads.hpp"

/// It takes pointers and par's arrays alike.
template <class Input, class Output>
PAR_FN void add(int i, const Input& a, const Input& b, const Output& c) {
  c[i] = a[i] + b[i];
}

void add_with_par(const par::array<const float>& a, const par::array<const float>& b, const par::array<float>& c) {
  par::for_each(c.size(), [=] __device__(int i) { add(i, a, b, c); });
}

bool one_thread_for_each_element() {
  const int n = 1000;
  const std::vector<float> a(n, 1), b(n, 2);
  std::vector<float> c(n);
  std::vector<std::jthread> threads;
  threads.reserve(n);
  for (int i = 0; i < n; ++i) start_or_run(threads, [&, i] { add(i, a.data(), b.data(), c.data()); });
  threads.clear();  // joins them

  const par::array<float> sum(n);
  add_with_par(par::array(a), par::array(b), sum);

  std::cout << n << " elements\n  std::thread  1 + 2 = " << c[n - 1] << "\n  par          1 + 2 = " << sum[n - 1]
            << '\n';
  return sum.to_vector() == c;
}

bool one_thread_for_each_core(int n) {
  std::vector<float> a(n), b(n), c(n);
  for (int i = 0; i < n; ++i) {
    a[i] = static_cast<float>(i % 1000);
    b[i] = static_cast<float>(i % 7);
  }
  const double threaded = best_milliseconds([&] {
    in_chunks(n, [&](int /*thread*/, int begin, int end) {
      for (int i = begin; i < end; ++i) add(i, a.data(), b.data(), c.data());
    });
  });

  const par::array<float> x(a), y(b), sum(n);
  const double resident = best_milliseconds([&] {
    add_with_par(x, y, sum);
    par::synchronize();
  });

  std::cout << std::fixed << std::setprecision(2) << n << " elements\n"
            << "  std::thread  " << threaded << " ms on " << thread_count() << " threads\n"
            << "  par          " << resident << " ms on " << par::current_device().name() << '\n';
  if (par::current_device().is_gpu())
    std::cout << "               (once the arrays are there: they stay between loops)\n";
  return sum.to_vector() == c;
}

int main(int argc, char** argv) try {
  const int n = number_argument(argc, argv, 1, "the number of elements", 1 << 25);
  const bool equal = one_thread_for_each_element() && one_thread_for_each_core(n);
  std::cout << (equal ? "The results are equal.\n" : "The results DIFFER.\n");
  return equal ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
