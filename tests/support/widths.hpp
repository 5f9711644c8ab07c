// Every set of vector instructions that a CPU loop may run in.
#pragma once

#include "host/vectors.hpp"
#include "support/support.hpp"

/// Calls `check` once on other devices. A set that the processor lacks gives way to its widest.
template <class Check>
void for_each_width(const Check& check) {
  using enum par::detail::vector_set;
  for (const auto set : {none, baseline, avx2, avx512}) {
    if (set != avx512 && par::current_device() != par::cpu()) continue;
    CAPTURE(static_cast<int>(set));
    par::detail::host::limit_vectors(set);
    check();
  }
}
