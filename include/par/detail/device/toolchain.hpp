// What a file tells the library about the GPU compiler that built it.
#pragma once

#include <cstdint>

namespace par::detail {

enum class gpu_vendor : std::uint8_t { cuda, hip };

struct gpu_toolchain {
  gpu_vendor vendor;
  const char* architectures;
  /// Loads a kernel on the current device. Returns the vendor's error code, or 0.
  int (*load)(const void* kernel, void** function);
  /// Whether a signature's kernel shows that its body can end.
  bool marks_ends = false;
};

/// Says that the program holds code for this vendor's GPUs, which makes one of them the default device.
bool announce(gpu_vendor vendor) noexcept;
/// The same for HIP's NVIDIA platform, whose runtime is a library that is built with the program.
bool announce_hip_on_nvidia(const char* runtime) noexcept;
/// Says that the program compiles kernels as it runs, so that any GPU will do.
bool announce_jit() noexcept;

}  // namespace par::detail
