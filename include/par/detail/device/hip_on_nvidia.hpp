// HIP's runtime on its NVIDIA platform. Include it before any header of HIP's own.
// HIP 5 wraps parts of CUDA that CUDA 13 changed or dropped. Stand-ins take their names while its header is read.
#pragma once

#if defined(__HIP_PLATFORM_NVIDIA__)
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if CUDART_VERSION < 13000 || HIP_VERSION_MAJOR >= 7
#include <hip/hip_runtime_api.h>
#else
namespace par::detail::older_cuda {

struct properties : cudaDeviceProp {
  int clockRate{}, memoryClockRate{}, computeMode{}, kernelExecTimeoutEnabled{}, cooperativeMultiDeviceLaunch{};
};

template <class Element, int Axes, cudaTextureReadMode>
struct texture_reference;

template <class... Arguments>
cudaError_t dropped(const Arguments&...) {
  return cudaErrorNotSupported;
}

inline cudaMemLocation place_of(int device) {
  if (device == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}

}  // namespace par::detail::older_cuda

// clang-format off
#define cudaDeviceProp par::detail::older_cuda::properties
#define texture par::detail::older_cuda::texture_reference
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrReserved96
#define cudaMemAdvise(start, bytes, advice, device) cudaMemAdvise(start, bytes, advice, par::detail::older_cuda::place_of(device))
#define cudaMemPrefetchAsync(start, bytes, device, stream) cudaMemPrefetchAsync(start, bytes, par::detail::older_cuda::place_of(device), 0, stream)
#define cuCtxCreate_v4(context, flags, device) cuCtxCreate_v4(context, nullptr, flags, device)
#define cudaBindTexture par::detail::older_cuda::dropped
#define cudaBindTexture2D par::detail::older_cuda::dropped
#define cudaBindTextureToArray par::detail::older_cuda::dropped
#define cudaUnbindTexture par::detail::older_cuda::dropped
#define cudaGetTextureAlignmentOffset par::detail::older_cuda::dropped
#define cudaLaunchCooperativeKernelMultiDevice par::detail::older_cuda::dropped
// A graph's edges have gained data, which may be null.
#define cudaGraphAddDependencies(graph, from, to, count) cudaGraphAddDependencies(graph, from, to, nullptr, count)
#define cudaGraphRemoveDependencies(graph, from, to, count) cudaGraphRemoveDependencies(graph, from, to, nullptr, count)
#define cudaGraphGetEdges(graph, from, to, count) cudaGraphGetEdges(graph, from, to, nullptr, count)
#define cudaGraphNodeGetDependencies(node, nodes, count) cudaGraphNodeGetDependencies(node, nodes, nullptr, count)
#define cudaGraphNodeGetDependentNodes(node, nodes, count) cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count)
#define cudaStreamGetCaptureInfo_v2(stream, state, id, graph, nodes, count) cudaStreamGetCaptureInfo(stream, state, id, graph, nodes, nullptr, count)
#define cudaStreamUpdateCaptureDependencies(stream, nodes, count, flags) cudaStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags)
// clang-format on

#include <hip/hip_runtime_api.h>

#undef cudaDeviceProp
#undef texture
#undef cudaDevAttrCooperativeMultiDeviceLaunch
#undef cudaMemAdvise
#undef cudaMemPrefetchAsync
#undef cuCtxCreate_v4
#undef cudaBindTexture
#undef cudaBindTexture2D
#undef cudaBindTextureToArray
#undef cudaUnbindTexture
#undef cudaGetTextureAlignmentOffset
#undef cudaLaunchCooperativeKernelMultiDevice
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamGetCaptureInfo_v2
#undef cudaStreamUpdateCaptureDependencies
#endif
#endif
