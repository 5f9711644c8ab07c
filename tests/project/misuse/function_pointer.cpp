// error: write par::fn<f> in place of f
#include <par/par.hpp>
#include <vector>

PAR_FN void clear(int i, par::view<int> out) { out[i] = 0; }

void run(const par::array<int>& out) { par::for_each(out.size(), clear, out); }
