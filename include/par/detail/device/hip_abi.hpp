// The numbers and layouts of HIP's runtime that par uses, so that building par needs no HIP.
#pragma once

#include <array>
#include <cstddef>

namespace par::detail::gpu::hip {

enum class attribute : int {
  clock_khz = 5,
  concurrent_managed_access = 9,
  cooperative_launch = 10,
  integrated = 16,
  major = 23,
  managed_memory = 24,
  block_x = 26,
  block_y = 27,
  block_z = 28,
  grid_x = 29,
  grid_y = 30,
  grid_z = 31,
  threads_per_multiprocessor = 57,
  minor = 61,
  multiprocessors = 63,
  pageable_memory_access = 65,
  shared_bytes = 74,
  shared_bytes_on_request = 75,
  warp_size = 87,
  memory_pools = 88,
};

enum class function_attribute : int { most_threads = 0, shared_bytes = 1, local_bytes = 3, registers = 4 };

/// As the unversioned hipGetDeviceProperties fills it, with room to spare.
struct alignas(8) device_properties {
  std::array<char, 256> name;
  std::array<std::byte, 140> skipped;
  std::array<char, 256> architecture;
  std::array<std::byte, 2048> rest;
};

struct function_properties {
  int binary_version, cache_mode;
  std::size_t constant_bytes, local_bytes;
  int dynamic_shared_limit, most_threads, registers, carve_out, ptx_version;
  std::size_t shared_bytes;
};

struct pointer_properties {
  int memory_type, device;
  void* on_device;
  std::array<std::byte, 48> rest;
};

inline constexpr int copy_in_any_direction = 4, dynamic_shared_limit = 8;
inline constexpr unsigned host_memory_non_coherent = 0x80000000, registered_coarse_grained = 8;

}  // namespace par::detail::gpu::hip
