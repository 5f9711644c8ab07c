// error: which would free its memory twice
#include <par/par.hpp>

struct buffer {
  int* values = new int[8];
  ~buffer() { delete[] values; }
};

struct clear {
  buffer own;
  PAR_FN void operator()(int i) const { own.values[i] = 0; }
};

void run(const clear& body) { par::for_each(8, body); }
