// A block's shared memory on a GPU.
#pragma once

#include <par/config.hpp>
#include <par/detail/blocks/blocks.hpp>

#include <cstddef>

#if PAR_DETAIL_DEVICE_PASS
namespace par::detail {

template <class Tile, int Which>
__device__ PAR_DETAIL_INLINE Tile& gpu_tile() {
  // Bytes, because shared memory cannot run a constructor.
  alignas(Tile) __shared__ std::byte tile[sizeof(Tile)];
  return *reinterpret_cast<Tile*>(tile);
}

}  // namespace par::detail
#endif
