// A loop that several units and libraries of one program each compile.
#pragma once

#include <par/par.hpp>

inline void double_all(const par::array<int>& values) {
  par::for_each(values.size(), [=] PAR_FN(int i) { values[i] *= 2; });
}

struct add_one {
  par::array<int> values;
  PAR_FN void operator()(int i) const { values[i] += 1; }
};

/// Each is defined by a unit that was built in its own way.
void in_optimised_unit(const par::array<int>& values);
void in_unoptimised_unit(const par::array<int>& values);
void in_plain_unit(const par::array<int>& values);
void in_first_library(const par::array<int>& values);
void in_second_library(const par::array<int>& values);
extern "C" void in_plugin(const par::array<int>& values);
