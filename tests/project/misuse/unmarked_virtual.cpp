// nvcc error: overridden entity (function "shape::area") is a __host__ __device__ function
#include <par/shared_ptr.hpp>

struct shape {
  PAR_FN virtual float area() const { return 0; }
};

struct square : shape {
  float area() const override { return 1; }
};
