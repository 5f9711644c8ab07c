// What the algorithms ask of either vendor's runtime.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/gpu_kernels.hpp>
#include <par/detail/algorithms/native.hpp>
#include <par/detail/device/vendor.hpp>
#include <par/detail/reductions/reduction_closure.hpp>

#include <cstddef>
#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

inline auto stream_of(const gpu_access& gpu) { return static_cast<PAR_DETAIL_RUNTIME(Stream_t)>(gpu.stream()); }

class gpu_scratch : immovable {
 public:
  gpu_scratch(const gpu_access& gpu, std::size_t bytes) : gpu_(gpu), block_(gpu.allocate(bytes)) {}
  ~gpu_scratch() { gpu_.free(block_); }

  template <class T = void>
  T* get() const {
    return static_cast<T*>(block_);
  }

 private:
  const gpu_access& gpu_;
  void* block_;
};

template <class... Parameters>
void start_kernel(const gpu_access& gpu, void (*kernel)(Parameters...), index_t blocks, std::size_t shared_bytes,
                  std::type_identity_t<Parameters>... parameters) {
  void* list[] = {static_cast<void*>(&parameters)...};
  gpu.check(PAR_DETAIL_RUNTIME(LaunchKernel)(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks),
                                             algorithm_block, list, shared_bytes, stream_of(gpu)));
}

/// Gives a function a result type that host code can see, which a `__device__` lambda lacks.
template <class Result, class Function>
struct returning {
  Function function;

  template <class... Values>
  __device__ Result operator()([[maybe_unused]] const Values&... values) const {
#if PAR_DETAIL_DEVICE_PASS
    return combined_as<Result>(function(values...));
#else
    __builtin_unreachable();
#endif
  }
};

inline nothing* gpu_address(nothing /*none*/) { return nullptr; }

template <class T>
void copy_on(const gpu_access& gpu, T* to, const T* from, index_t size) {
  if constexpr (!std::is_same_v<T, nothing>) {
    gpu.check(PAR_DETAIL_RUNTIME(MemcpyAsync)(to, from, size * sizeof(T), PAR_DETAIL_RUNTIME(MemcpyDeviceToDevice),
                                              stream_of(gpu)));
  }
}

template <class T>
void zero_on(const gpu_access& gpu, T* values, index_t size) {
  gpu.check(PAR_DETAIL_RUNTIME(MemsetAsync)(values, 0, size * sizeof(T), stream_of(gpu)));
}

}  // namespace par::detail
#endif
