// par's copy of HIP's numbers and layouts against HIP's headers, and its driver against AMD's library.
#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <par/detail/device/hip_abi.hpp>

#include "gpu/driver.hpp"
#include "jit/compiler.hpp"
#include "support/support.hpp"

namespace hip_runtime {

namespace gpu = par::detail::gpu;
namespace hip = gpu::hip;

constexpr bool same(auto ours, auto theirs) { return static_cast<int>(ours) == static_cast<int>(theirs); }

static_assert(same(hip::attribute::clock_khz, hipDeviceAttributeClockRate));
static_assert(same(hip::attribute::cooperative_launch, hipDeviceAttributeCooperativeLaunch));
static_assert(same(hip::attribute::major, hipDeviceAttributeComputeCapabilityMajor));
static_assert(same(hip::attribute::minor, hipDeviceAttributeComputeCapabilityMinor));
static_assert(same(hip::attribute::managed_memory, hipDeviceAttributeManagedMemory));
static_assert(same(hip::attribute::integrated, hipDeviceAttributeIntegrated));
static_assert(same(hip::attribute::concurrent_managed_access, hipDeviceAttributeConcurrentManagedAccess));
static_assert(same(hip::attribute::block_x, hipDeviceAttributeMaxBlockDimX));
static_assert(same(hip::attribute::block_y, hipDeviceAttributeMaxBlockDimY));
static_assert(same(hip::attribute::block_z, hipDeviceAttributeMaxBlockDimZ));
static_assert(same(hip::attribute::grid_x, hipDeviceAttributeMaxGridDimX));
static_assert(same(hip::attribute::grid_y, hipDeviceAttributeMaxGridDimY));
static_assert(same(hip::attribute::grid_z, hipDeviceAttributeMaxGridDimZ));
static_assert(same(hip::attribute::threads_per_multiprocessor, hipDeviceAttributeMaxThreadsPerMultiProcessor));
static_assert(same(hip::attribute::multiprocessors, hipDeviceAttributeMultiprocessorCount));
static_assert(same(hip::attribute::pageable_memory_access, hipDeviceAttributePageableMemoryAccess));
static_assert(same(hip::attribute::shared_bytes, hipDeviceAttributeMaxSharedMemoryPerBlock));
static_assert(same(hip::attribute::shared_bytes_on_request, hipDeviceAttributeSharedMemPerBlockOptin));
static_assert(same(hip::attribute::warp_size, hipDeviceAttributeWarpSize));
static_assert(same(hip::attribute::memory_pools, hipDeviceAttributeMemoryPoolsSupported));
static_assert(same(hip::function_attribute::most_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
static_assert(same(hip::function_attribute::shared_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
static_assert(same(hip::function_attribute::local_bytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
static_assert(same(hip::function_attribute::registers, HIP_FUNC_ATTRIBUTE_NUM_REGS));
static_assert(same(hip::copy_in_any_direction, hipMemcpyDefault));
static_assert(same(hip::dynamic_shared_limit, hipFuncAttributeMaxDynamicSharedMemorySize));
static_assert(same(gpu::no_memory, hipErrorOutOfMemory) && same(gpu::not_ready, hipErrorNotReady));
static_assert(gpu::is_unloadable_code(hipErrorInvalidDeviceFunction) && gpu::is_unloadable_code(hipErrorInvalidImage) &&
              gpu::is_unloadable_code(hipErrorNoBinaryForGpu));
static_assert(same(gpu::driver::stream_apart_from_default, hipStreamNonBlocking));
static_assert(same(gpu::driver::event_without_timing, hipEventDisableTiming));
static_assert(same(gpu::driver::host_memory_mapped_everywhere, hipHostMallocPortable | hipHostMallocMapped));
static_assert(gpu::hip::host_memory_non_coherent == hipHostMallocNonCoherent &&
              gpu::hip::registered_coarse_grained == hipExtHostRegisterCoarseGrained);
static_assert(same(gpu::driver::capture_without_restrictions, hipStreamCaptureModeRelaxed));
static_assert(same(gpu::driver::managed_for_every_stream, hipMemAttachGlobal));
static_assert(same(gpu::driver::advise_accessed_by, hipMemAdviseSetAccessedBy));
static_assert(same(gpu::driver::ordinal_of_host, hipCpuDeviceId));
static_assert(same(gpu::pool_properties::release_threshold, hipMemPoolAttrReleaseThreshold));
static_assert(sizeof(gpu::pool_properties) == sizeof(hipMemPoolProps));
static_assert(sizeof(hip::function_properties) == sizeof(hipFuncAttributes));
static_assert(offsetof(hip::function_properties, most_threads) == offsetof(hipFuncAttributes, maxThreadsPerBlock));
static_assert(offsetof(hip::function_properties, shared_bytes) == offsetof(hipFuncAttributes, sharedSizeBytes));
static_assert(offsetof(hip::pointer_properties, on_device) == offsetof(hipPointerAttribute_t, devicePointer));
#if HIP_VERSION_MAJOR < 6
static_assert(offsetof(hip::device_properties, architecture) == offsetof(hipDeviceProp_t, gcnArchName));
#endif

TEST_CASE("AMD's runtime has every call that par looks up", "[cpu]") {
  int ours = -1, theirs = 0;
  if (hipGetDeviceCount(&theirs) != hipSuccess) theirs = 0;
  const auto driver = gpu::load_hip_driver();
  CHECK(driver->count_devices(ours) == gpu::success);
  CHECK(ours == theirs);
  CHECK_THAT(driver->explain(gpu::no_memory), mentions("HIP error 2"));

  using namespace par::detail::rtc;
  CHECK_THAT(compiler::of(target::named("gfx90a")).version(), mentions("hiprtc"));
}

}  // namespace hip_runtime
