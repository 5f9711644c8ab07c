// host error: a row pitch needs rows
#include <par/par.hpp>

auto rows(float* start) { return par::borrow(start, par::ndrange(8), 32); }
