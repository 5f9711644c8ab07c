// The few things that kernels spell differently for each GPU compiler.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/toolchain.hpp>

#include <cstdint>
#include <new>

#if PAR_DETAIL_GPU_COMPILER
#if !PAR_DETAIL_HIP
#include <cuda_runtime_api.h>
#elif !PAR_DETAIL_AMD
#include <par/detail/device/hip_on_nvidia.hpp>
#endif

/// A name of the vendor's runtime, without its prefix.
#if PAR_DETAIL_HIP
#define PAR_DETAIL_RUNTIME(name) hip##name
#else
#define PAR_DETAIL_RUNTIME(name) cuda##name
#endif

// Lets a kernel take a parameter's address without copying it to local memory, which cards before Volta have to.
#if defined(__NVCC__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define PAR_DETAIL_IN_PLACE __grid_constant__
#else
#define PAR_DETAIL_IN_PLACE
#endif

// par's CMake functions give it for AMD, whose compiler does not list its targets.
#if !defined(PAR_DETAIL_ARCHITECTURES) && defined(__CUDA_ARCH_LIST__)
#define PAR_DETAIL_ARCHITECTURES PAR_DETAIL_EXPANDED_TEXT(__CUDA_ARCH_LIST__)
#elif !defined(PAR_DETAIL_ARCHITECTURES)
#define PAR_DETAIL_ARCHITECTURES "other GPUs"
#endif

namespace par::detail {
inline namespace PAR_DETAIL_COMPILER {

PAR_DETAIL_PER_MODULE inline int load_kernel(const void* kernel, void** function) {
  const bool had_error = PAR_DETAIL_RUNTIME(PeekAtLastError)() != PAR_DETAIL_RUNTIME(Success);
#if PAR_DETAIL_HIP
  // HIP launches a kernel by its host address, and loads it when first asked about it.
  hipFuncAttributes attributes{};
  const int result = hipFuncGetAttributes(&attributes, kernel);
  *function = const_cast<void*>(kernel);
#else
  const int result = cudaGetFuncBySymbol(reinterpret_cast<cudaFunction_t*>(function), kernel);
#endif
  // The user's next check must find their own error, and not this one.
  if (result != 0 && !had_error) static_cast<void>(PAR_DETAIL_RUNTIME(GetLastError)());
  return result;
}

PAR_DETAIL_PER_MODULE inline constexpr gpu_toolchain this_toolchain{
    PAR_DETAIL_HIP ? gpu_vendor::hip : gpu_vendor::cuda, PAR_DETAIL_ARCHITECTURES, load_kernel, !PAR_DETAIL_CLANG_GPU};
#ifdef PAR_DETAIL_HIP_RUNTIME
// Before any of the program's static objects, which could otherwise load AMD's runtime.
__attribute__((constructor(101))) static void announce_runtime() { announce_hip_on_nvidia(PAR_DETAIL_HIP_RUNTIME); }
#else
PAR_DETAIL_PER_MODULE inline const bool announced = announce(this_toolchain.vendor);
#endif

/// The same in two kernels if they can share virtual tables: they are of one file, or were compiled separably.
__device__ inline const void* module_identity() {
  static char marker;
  return &marker;
}

/// With programmatic dependent launch, a kernel starts before the one before it has ended. This waits for that one's
/// results.
__device__ PAR_DETAIL_INLINE void wait_for_prior_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel start now, and run as far as its own wait.
__device__ PAR_DETAIL_INLINE void launch_dependents() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Starts to bring that address into the cache. It takes no register, and nothing waits for it.
__device__ PAR_DETAIL_INLINE void prefetch_line([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// The same for a range whose ends are multiples of 16. It does nothing before compute capability 9.0.
__device__ PAR_DETAIL_INLINE void prefetch_bytes([[maybe_unused]] const void* start,
                                                 [[maybe_unused]] std::uint32_t bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(start), "r"(bytes));
#endif
}

/// Copies an element from global to shared memory. From compute capability 8.0 that takes no register and no wait: the
/// copy belongs to the group that `end_copy_group` ends next.
template <class T>
__device__ PAR_DETAIL_INLINE void start_copy(T* shared, const T* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr ((sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16) && alignof(T) == sizeof(T)) {
    const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;"
                 :
                 : "r"(to), "l"(global), "n"(sizeof(T))
                 : "memory");
  } else
#endif
    ::new (static_cast<void*>(shared)) T(*global);
}

__device__ PAR_DETAIL_INLINE void end_copy_group() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until only this thread's last `Pending` groups are still under way.
template <int Pending>
__device__ PAR_DETAIL_INLINE void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
#endif
}

#if PAR_DETAIL_AMD
__device__ std::uint64_t amd_dispatch_id() __asm("llvm.amdgcn.dispatch.id");

/// Differs from that of any other launch.
__device__ PAR_DETAIL_INLINE std::uint64_t launch_identity() {
  return amd_dispatch_id() << 40 ^ reinterpret_cast<std::uintptr_t>(__builtin_amdgcn_dispatch_ptr());
}

/// A kernel's first parameter where it lies. Taking its address would make every thread copy it.
template <class T>
__device__ PAR_DETAIL_INLINE const T* first_parameter(const T& /*parameter*/) {
  return reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(__builtin_amdgcn_kernarg_segment_ptr()));
}

__device__ PAR_DETAIL_INLINE bool is_shared_address(const void* address) {
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)address);
}

/// A lane cannot end alone, so its wave ends with it, and barriers stop counting that wave. Only a launch that has
/// failed comes here, and what such a launch writes is unspecified. A trap would end the process.
__device__ PAR_DETAIL_INLINE void end_thread() { __builtin_amdgcn_endpgm(); }

/// A barrier that gives every thread the vote of thread 0. HIP's own votes would count waves that have ended.
__device__ PAR_DETAIL_INLINE bool vote_of_first_thread(bool vote) {
  __shared__ bool first;
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) first = vote;
  __syncthreads();
  const bool seen = first;
  __syncthreads();
  return seen;
}
#else
/// Differs from that of any other launch.
__device__ PAR_DETAIL_INLINE std::uint64_t launch_identity() {
  std::uint64_t number = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(number));
  return number;
}

template <class T>
__device__ PAR_DETAIL_INLINE const T* first_parameter(const T& parameter) {
#if PAR_DETAIL_CLANG_GPU && PAR_DETAIL_DEVICE_PASS
  // If its address were taken, or given to memcpy, every thread of every launch would copy it byte by byte.
  using word [[gnu::may_alias]] = std::uint64_t;
  static_assert(alignof(T) == sizeof(word));
  __shared__ word copy[sizeof(T) / sizeof(word)];
#pragma unroll
  for (unsigned k = 0; k < sizeof(T) / sizeof(word); ++k) {
    static_cast<volatile word*>(copy)[k] = reinterpret_cast<const word*>(&parameter)[k];
  }
  return reinterpret_cast<const T*>(copy);
#else
  return &parameter;
#endif
}

/// A barrier that gives every thread the vote of thread 0. The others vote false.
__device__ PAR_DETAIL_INLINE bool vote_of_first_thread(bool vote) { return __syncthreads_or(vote) != 0; }

__device__ PAR_DETAIL_INLINE bool is_shared_address(const void* address) {
#if defined(__NVCC__) && CUDART_VERSION < 12060
  // Once it has seen the question, nvcc 12.0 takes the address for a shared one where both answers lead.
  int answer = 0;
  asm("{ .reg .pred p; isspacep.shared p, %1; selp.s32 %0, 1, 0, p; }" : "=r"(answer) : "l"(address));
  return answer != 0;
#else
  return __isShared(address) != 0;
#endif
}

/// Ends this thread alone. A trap would ruin the device for the whole process.
__device__ PAR_DETAIL_INLINE void end_thread() {
#if PAR_DETAIL_DEVICE_PASS
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}
#endif

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
#endif
