// Values whose result shows the order in which they were combined.
#pragma once

#include <par/par.hpp>

namespace trees {

PAR_FN inline float uneven(par::index_t k) { return static_cast<float>(k * 7919 % 1013 - 400) * 0.37F; }

/// x -> scale * x + shift. Composing them is associative, and does not commute.
struct affine {
  unsigned scale, shift;
  friend bool operator==(const affine&, const affine&) = default;
};

PAR_FN inline affine step_at(par::index_t k) {
  return {static_cast<unsigned>(2 * k + 3), static_cast<unsigned>(k * k + 1)};
}

struct compose {
  PAR_FN affine operator()(affine first, affine then) const {
    return {first.scale * then.scale, first.shift * then.scale + then.shift};
  }
};

inline affine composed(par::index_t begin, par::index_t end, par::index_t step = 1) {
  affine all{1, 0};
  for (par::index_t k = begin; k < end; k += step) all = compose{}(all, step_at(k));
  return all;
}

/// The tree of par::sum, written from its definition.
inline float pairwise(par::index_t first, par::index_t count, par::index_t step = 1) {
  if (count == 0) return 0;
  if (count == 1) {
    const volatile float rounded = uneven(first);
    return rounded;
  }
  par::index_t left = 1;
  while (2 * left < count) left *= 2;
  return pairwise(first, left, step) + pairwise(first + left * step, count - left, step);
}

}  // namespace trees
