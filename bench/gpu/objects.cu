// Objects, short rows and nested vectors on a GPU.
#include "harness/cuda.hpp"
#include "harness/objects.hpp"

namespace bench {
namespace {

template <class T>
struct reverse_by_index {
  par::array<const T> from;
  par::array<T> to;
  PAR_FN void operator()(int i) const {
    for (int k = 0; k < 8; ++k) to[8 * i + k] = from[8 * i + 7 - k];
  }
};

template <class T>
struct reverse_by_pointer {
  par::array<const T> from;
  par::array<T> to;
  PAR_FN void operator()(int i) const {
    const T* const in = &from[8 * i];
    T* const out = &to[8 * i];
    for (int k = 0; k < 8; ++k) out[k] = in[7 - k];
  }
};

template <class T>
struct copy_element {
  par::array<const T> from;
  par::array<T> to;
  PAR_FN void operator()(int i) const { to[i] = from[i]; }
};

template <class T>
void short_rows(const std::string& work) {
  if (!is_wanted(work)) return;
  constexpr int rows = 1 << 21, n = 8 * rows;
  const auto from = par::arange<T>(n);
  const par::array<T> to(n);
  const auto gives = [&](int last) {
    return [&, last](const action& run) { return to.fill(0), run(), to.get(n - 1) == static_cast<T>(last); };
  };
  contest rowwise(work, n, 2.0 * n * sizeof(T), wait_for_gpu);
  rowwise.enter("par, copy", [&] { par::for_each(n, copy_element<T>{from, to}); }, gives(n - 1));
  rowwise.enter("par, by index", [&] { par::for_each(rows, reverse_by_index<T>{from, to}); }, gives(n - 8));
  rowwise.enter("par, by pointer", [&] { par::for_each(rows, reverse_by_pointer<T>{from, to}); }, gives(n - 8));
  rowwise.run();
}

struct last_of_row {
  PAR_FN int operator()(int y, const par::vector<par::vector<int>>& rows) const { return rows[y].back(); }
};
struct element {
  PAR_FN int operator()(int i, par::view<const int> all) const { return all[i]; }
};

/// Each run changes one element on the host, and so sends everything again.
void nested() {
  constexpr int rows = 1'000'000;
  if (!is_wanted("send nested vectors")) return;
  par::vector<par::vector<int>> nest(rows);
  std::size_t bytes = rows * sizeof nest[0];
  for (int y = 0; y < rows; ++y) nest[y].assign(1 + y % 8, 0), bytes += nest[y].size() * sizeof(int);
  par::vector<int> flat(bytes / sizeof(int));
  int sent = 0, seen = 0;
  const auto arrives = [&](const action& run) { return run(), seen == sent; };
  contest send("send nested vectors", rows, static_cast<double>(bytes), wait_for_gpu);
  send.enter("par, flat", [&] { flat[0] = ++sent, seen = par::sum<int>(1, element{}, flat); }, arrives);
  send.enter(
      "par, nested", [&] { nest[0][0] = ++sent, seen = par::sum<int>(1, last_of_row{}, std::cref(nest)); }, arrives);
  send.run();
}

}  // namespace

void suite() {
  objects::run("launch on an object", 1024, wait_for_gpu);
  objects::run("loop on an object", 1 << 24, wait_for_gpu);
  short_rows<float>("short rows of floats");
  short_rows<double>("short rows of doubles");
  nested();
}

}  // namespace bench
