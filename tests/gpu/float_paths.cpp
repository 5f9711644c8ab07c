// What par does for each element of float data. FloatPaths.cmake reads its PTX.
#include <par/algorithms.hpp>
#include <par/bfloat16.hpp>
#include <par/half.hpp>

struct element_of {
  PAR_FN float operator()(int y, int x, par::view<const float, 2> table) const { return table(y, x); }
};

struct add_weight {
  PAR_FN void operator()(int i, par::view<const float> weights, par::accumulator<float> totals) const {
    totals[i % 7] += weights[i];
  }
};

struct fused {
  PAR_FN void operator()(int i, par::view<par::half> halves, par::view<par::bfloat16> others) const {
    halves[i] = par::fma(halves[i], halves[i], halves[i]);
    others[i] = par::fma(others[i], others[i], others[i]);
  }
};

void run(const par::view<const float, 2>& table, const par::view<float>& totals, const par::view<int>& best,
         const par::view<par::half>& halves, const par::view<par::bfloat16>& others) {
  static_cast<void>(par::histogram(table.flat(), 10, 0, 1));
  static_cast<void>(par::argmin<float>(table.flat()));
  par::argmin_into(best, par::along(1, table.shape()), element_of{}, table);
  par::for_each(table.size(), add_weight{}, table.flat(), par::accumulate(totals));
  par::for_each(halves.size(), fused{}, halves, others);
  par::inclusive_scan(totals);
}
