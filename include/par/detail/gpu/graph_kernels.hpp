// The kernels that a graph of objects needs beside its loops.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/gpu/clang_support.hpp>
#include <par/detail/memory/graph_checksum.hpp>

#include <new>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// Moves an object of zeros, so that `room` shows the GPU's pointers to its virtual tables.
template <class T>
__device__ void construct_for_vtables([[maybe_unused]] void* room, [[maybe_unused]] void* zeros) {
#if PAR_DETAIL_DEVICE_PASS
  ::new (room) T(static_cast<T&&>(*static_cast<T*>(zeros)));
#endif
}

// Those pointers are valid only in one module, so each source file has its own of the next three. They share one
// kernel, since every kernel that can reach a virtual table is compiled with all the virtual functions.
using gpu_constructor = void (*)(void* room, void* zeros);

template <class T>
static __device__ gpu_constructor constructor_of = construct_for_vtables<T>;

template <class T>
static int locate_constructor(void** address) {
  return PAR_DETAIL_RUNTIME(GetSymbolAddress)(address, static_cast<const void*>(&constructor_of<T>));
}

template <class Constructor>
static __global__ void call_constructor(const Constructor* constructor, void* room, void* zeros, const void** module) {
  *module = module_identity();
  (*constructor)(room, zeros);
}

inline namespace PAR_DETAIL_COMPILER {

/// One block for each chunk.
template <class Chunks>
__global__ void check_graph([[maybe_unused]] const PAR_DETAIL_IN_PLACE gpu_box box,
                            [[maybe_unused]] const Chunks chunks) {
#if PAR_DETAIL_DEVICE_PASS
  __shared__ std::uint32_t of_warps[largest_loop_block / lanes::width];
  const std::uint64_t* const words = chunks.words + std::size_t{blockIdx.x} * Chunks::words_each;
  std::uint32_t sum = 0;
#pragma unroll
  for (unsigned row = 0; row < Chunks::words_each; row += largest_loop_block)
    sum += Chunks::term(words[row + threadIdx.x], row + threadIdx.x);
  for (unsigned half = 1; half < lanes::width; half *= 2) sum += lanes::swap(sum, half);
  if (threadIdx.x % lanes::width == 0) of_warps[threadIdx.x / lanes::width] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < largest_loop_block / lanes::width; ++warp) sum += of_warps[warp];
  if (sum != chunks.sums[blockIdx.x])
    describe_assertion(claim_record(box.tag, 0), "graph unchanged", PAR_DETAIL_CHANGED_GRAPH, __FILE__, __LINE__);
#endif
}

PAR_DETAIL_PER_MODULE inline const listed_kernel graph_checker(
    graph_checkers, this_toolchain, reinterpret_cast<const void*>(&check_graph<checked_chunks>));

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
#endif
