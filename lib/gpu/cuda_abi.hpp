// The numbers and layouts of NVIDIA's driver that par uses. They are stable, so building par needs no toolkit.
#pragma once

#include "gpu/driver.hpp"

#include <array>
#include <cstddef>

namespace par::detail::gpu::cuda {

enum class attribute : int {
  block_x = 2,
  block_y = 3,
  block_z = 4,
  grid_x = 5,
  grid_y = 6,
  grid_z = 7,
  warp_size = 10,
  clock_khz = 13,
  multiprocessors = 16,
  integrated = 18,
  threads_per_multiprocessor = 39,
  major = 75,
  minor = 76,
  managed_memory = 83,
  pageable_memory_access = 88,
  concurrent_managed_access = 89,
  cooperative_launch = 95,
  shared_bytes_on_request = 97,
  memory_pools = 115,
};

enum class function_attribute : int {
  most_threads = 0,
  shared_bytes = 1,
  local_bytes = 3,
  registers = 4,
  ptx_version = 5
};

struct launch_attribute {
  static constexpr int cooperative = 2, cluster_size = 4, overlapping = 6;
  int id;
  alignas(8) std::array<int, 16> value;
};

struct launch_config {
  extent3 grid, block;
  unsigned shared_bytes;
  stream_handle stream;
  launch_attribute* attributes;
  unsigned attribute_count;
};

struct rectangle_copy {
  struct end {
    std::size_t column = 0, row = 0;
    int memory_type = 4;  // the address tells
    const void* on_host = nullptr;
    const void* address;
    void* texture = nullptr;
    std::size_t pitch;
  };
  end from, to;
  std::size_t row_bytes, rows;
};

struct loop_node {
  static constexpr unsigned starts_as_default = 1;

  int kind = 13;  // conditional
  std::array<int, 3> reserved{};
  std::uint64_t condition;
  int form = 1;  // while
  unsigned body_count = 1;
  graph_handle* bodies = nullptr;
  void* context;
  std::array<std::uint64_t, 26> unused{};
};

inline constexpr int pointer_memory_type = 2, dynamic_shared_limit = 8;

}  // namespace par::detail::gpu::cuda
