// A loop whose result shows the order in which loops ran.
#pragma once

#include "support/support.hpp"

struct append_digit {
  PAR_FN void operator()(int i, par::view<long> to, par::view<const long> from, int digit) const {
    to[i] = from[i] * 10 + digit;
  }
};

inline void step(const par::view<long>& to, const par::view<const long>& from, int digit) {
  par::for_each(to.size(), append_digit{}, to, from, digit);
}

inline bool all_are(const par::view<const long>& values, long wanted) {
  return values.to_vector() == std::vector(values.size(), wanted);
}

/// Long enough on a GPU that a missing wait would show.
inline int length() { return par::current_device().is_gpu() ? 1 << 22 : 100; }
