// HIP's runtime for NVIDIA's GPUs, as a library. ParHip.cmake builds it from the headers that the program uses.
#include <par/detail/device/hip_on_nvidia.hpp>
// It needs the header above.
#include <hip/hiprtc.h>

#include <array>
#include <par/detail/device/hip_abi.hpp>
#include <string_view>

namespace {

struct call {
  std::string_view name;
  void* address;
};

template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

/// HIP 5 does not pass this question on.
hipError_t device_attribute(int* value, hipDeviceAttribute_t which, int device) {
  if (which != hipDeviceAttributeSharedMemPerBlockOptin) return hipDeviceGetAttribute(value, which, device);
  return hipCUDAErrorTohipError(cudaDeviceGetAttribute(value, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
}

/// HIP 5 calls an address in managed memory an error.
hipError_t pointer_attributes(hipPointerAttribute_t* attributes, const void* address) {
  cudaPointerAttributes found{};
  const cudaError_t result = cudaPointerGetAttributes(&found, address);
  attributes->devicePointer = found.type != cudaMemoryTypeUnregistered ? found.devicePointer : nullptr;
  return hipCUDAErrorTohipError(result);
}

/// On this platform HIP's struct is CUDA's, and par reads AMD's.
hipError_t function_attributes(par::detail::gpu::hip::function_properties* properties, const void* function) {
  hipFuncAttributes found{};
  const hipError_t result = hipFuncGetAttributes(&found, function);
  properties->most_threads = found.maxThreadsPerBlock;
  properties->registers = found.numRegs;
  properties->local_bytes = found.localSizeBytes;
  properties->shared_bytes = found.sharedSizeBytes;
  return result;
}

}  // namespace

#define PAR_CALL(name) \
  call { #name, address_of(name) }
#define PAR_OVERLOAD(name, ...) \
  call { #name, address_of<hipError_t(__VA_ARGS__)>(name) }

extern "C" void* par_find_hip_call(const char* name) {
  static const std::array calls{
      call{"hipDeviceGetAttribute", address_of(device_attribute)},
      call{"hipDeviceGetLimit", address_of(cudaDeviceGetLimit)},
      call{"hipDeviceSetLimit", address_of(cudaDeviceSetLimit)},
      PAR_CALL(hipDeviceSynchronize),
      PAR_CALL(hipDeviceTotalMem),
      PAR_CALL(hipEventCreateWithFlags),
      PAR_CALL(hipEventElapsedTime),
      PAR_CALL(hipEventQuery),
      PAR_CALL(hipEventRecord),
      PAR_CALL(hipEventSynchronize),
      PAR_CALL(hipFree),
      PAR_CALL(hipFreeAsync),
      PAR_CALL(hipFuncGetAttribute),
      call{"hipFuncGetAttributes", address_of(function_attributes)},
      PAR_CALL(hipFuncSetAttribute),
      PAR_CALL(hipGetDevice),
      PAR_CALL(hipGetDeviceCount),
      PAR_CALL(hipGetDeviceProperties),
      PAR_CALL(hipGetErrorString),
      PAR_CALL(hipGetLastError),
      PAR_CALL(hipGraphDestroy),
      PAR_CALL(hipGraphExecDestroy),
      PAR_CALL(hipGraphInstantiateWithFlags),
      PAR_CALL(hipGraphLaunch),
      PAR_CALL(hipHostFree),
      PAR_CALL(hipHostGetDevicePointer),
      PAR_OVERLOAD(hipHostMalloc, void**, size_t, unsigned),
      PAR_CALL(hipHostRegister),
      PAR_CALL(hipHostUnregister),
      PAR_OVERLOAD(hipLaunchCooperativeKernel, const void*, dim3, dim3, void**, unsigned, hipStream_t),
      PAR_CALL(hipLaunchKernel),
      PAR_OVERLOAD(hipMalloc, void**, size_t),
      PAR_OVERLOAD(hipMallocFromPoolAsync, void**, size_t, hipMemPool_t, hipStream_t),
      PAR_OVERLOAD(hipMallocManaged, void**, size_t, unsigned),
      PAR_CALL(hipMemAdvise),
      PAR_CALL(hipMemGetInfo),
      PAR_CALL(hipMemPoolCreate),
      PAR_CALL(hipMemPoolSetAttribute),
      PAR_CALL(hipMemPoolTrimTo),
      PAR_CALL(hipMemPrefetchAsync),
      PAR_CALL(hipMemcpy2DAsync),
      PAR_CALL(hipMemcpyAsync),
      PAR_CALL(hipMemsetD8Async),
      PAR_CALL(hipModuleGetFunction),
      PAR_CALL(hipModuleLaunchKernel),
      PAR_CALL(hipModuleLoadData),
      PAR_OVERLOAD(hipOccupancyMaxActiveBlocksPerMultiprocessor, int*, const void*, int, size_t),
      PAR_CALL(hipPeekAtLastError),
      call{"hipPointerGetAttributes", address_of(pointer_attributes)},
      PAR_CALL(hipSetDevice),
      PAR_CALL(hipStreamBeginCapture),
      PAR_CALL(hipStreamCreateWithFlags),
      PAR_CALL(hipStreamEndCapture),
      PAR_CALL(hipStreamQuery),
      PAR_CALL(hipStreamSynchronize),
      PAR_CALL(hipStreamWaitEvent),
      PAR_CALL(hiprtcAddNameExpression),
      PAR_CALL(hiprtcCompileProgram),
      PAR_CALL(hiprtcCreateProgram),
      PAR_CALL(hiprtcDestroyProgram),
      PAR_CALL(hiprtcGetCode),
      PAR_CALL(hiprtcGetCodeSize),
      PAR_CALL(hiprtcGetErrorString),
      PAR_CALL(hiprtcGetLoweredName),
      PAR_CALL(hiprtcGetProgramLog),
      PAR_CALL(hiprtcGetProgramLogSize),
      PAR_CALL(hiprtcVersion),
  };
  for (const call& each : calls) {
    if (each.name == name) return each.address;
  }
  return nullptr;
}
