// Comes before CUB or Thrust. They would bring CUDA's global `half`, which nvcc then takes even after `using
// par::half`. Switching off their own support for it is no way out: CUB 3.0 then adds up floats wrongly.
#pragma once

#if defined(__NVCC__) && !defined(CUDA_NO_HALF)
#define CUDA_NO_HALF
#include <cuda_fp16.h>
#undef CUDA_NO_HALF
#endif
