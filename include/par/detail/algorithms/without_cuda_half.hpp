// Comes before CUB or Thrust. They would bring CUDA's global `half`, which nvcc then takes even after `using
// par::half`.
#pragma once

#if defined(__NVCC__) && !defined(__CUDA_FP16_H__) && !defined(CCCL_DISABLE_FP16_SUPPORT)
#define CCCL_DISABLE_FP16_SUPPORT
#endif
