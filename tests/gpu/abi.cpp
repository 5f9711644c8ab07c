// par's copy of the driver's numbers and layouts against the toolkit's header. Compiling it is the test.
#include <cuda.h>

#include <cstddef>

#include "gpu/cuda_abi.hpp"

namespace cuda_abi {

namespace gpu = par::detail::gpu;
using namespace gpu::cuda;

constexpr bool same(auto ours, auto theirs) { return static_cast<int>(ours) == static_cast<int>(theirs); }

static_assert(same(attribute::block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
static_assert(same(attribute::block_y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y));
static_assert(same(attribute::block_z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z));
static_assert(same(attribute::grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
static_assert(same(attribute::grid_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y));
static_assert(same(attribute::grid_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z));
static_assert(same(attribute::warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE));
static_assert(same(attribute::clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
static_assert(same(attribute::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
static_assert(same(attribute::integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED));
static_assert(same(attribute::threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
static_assert(same(attribute::major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
static_assert(same(attribute::minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
static_assert(same(attribute::managed_memory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY));
static_assert(same(attribute::pageable_memory_access, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS));
static_assert(same(attribute::concurrent_managed_access, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS));
static_assert(same(attribute::cooperative_launch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH));
static_assert(same(attribute::shared_bytes_on_request, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
static_assert(same(attribute::memory_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED));

static_assert(same(function_attribute::most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
static_assert(same(function_attribute::shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
static_assert(same(function_attribute::local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
static_assert(same(function_attribute::registers, CU_FUNC_ATTRIBUTE_NUM_REGS));
static_assert(same(function_attribute::ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION));
static_assert(same(dynamic_shared_limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
static_assert(same(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE));

static_assert(same(launch_attribute::cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE));
static_assert(same(launch_attribute::cluster_size, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION));
static_assert(par::detail::gpu::is_grid_too_large(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE) &&
              par::detail::gpu::is_grid_too_large(CUDA_ERROR_INVALID_CLUSTER_SIZE));
static_assert(same(launch_attribute::overlapping, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION));
static_assert(sizeof(launch_attribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(launch_attribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(sizeof(launch_config) == sizeof(CUlaunchConfig));
static_assert(offsetof(launch_config, stream) == offsetof(CUlaunchConfig, hStream));

static_assert(sizeof(rectangle_copy) == sizeof(CUDA_MEMCPY2D));
static_assert(offsetof(rectangle_copy, to) == offsetof(CUDA_MEMCPY2D, dstXInBytes));
static_assert(offsetof(rectangle_copy, row_bytes) == offsetof(CUDA_MEMCPY2D, WidthInBytes));
static_assert(offsetof(rectangle_copy::end, address) == offsetof(CUDA_MEMCPY2D, srcDevice));
static_assert(offsetof(rectangle_copy::end, pitch) == offsetof(CUDA_MEMCPY2D, srcPitch));
static_assert(same(rectangle_copy::end{.address = nullptr, .pitch = 0}.memory_type, CU_MEMORYTYPE_UNIFIED));

#if CUDA_VERSION >= 12040
static_assert(sizeof(loop_node) == sizeof(CUgraphNodeParams));
static_assert(offsetof(loop_node, condition) == offsetof(CUgraphNodeParams, conditional.handle));
static_assert(offsetof(loop_node, bodies) == offsetof(CUgraphNodeParams, conditional.phGraph_out));
static_assert(offsetof(loop_node, context) == offsetof(CUgraphNodeParams, conditional.ctx));
constexpr loop_node any_loop{.condition = 0, .context = nullptr};
static_assert(same(any_loop.kind, CU_GRAPH_NODE_TYPE_CONDITIONAL) && same(any_loop.form, CU_GRAPH_COND_TYPE_WHILE));
static_assert(same(loop_node::starts_as_default, CU_GRAPH_COND_ASSIGN_DEFAULT));
#endif

static_assert(same(gpu::no_memory, CUDA_ERROR_OUT_OF_MEMORY) && same(gpu::not_ready, CUDA_ERROR_NOT_READY));
static_assert(gpu::is_unloadable_code(CUDA_ERROR_INVALID_IMAGE) &&
              gpu::is_unloadable_code(CUDA_ERROR_NO_BINARY_FOR_GPU));
static_assert(gpu::is_unloadable_code(CUDA_ERROR_INVALID_PTX) &&
              gpu::is_unloadable_code(CUDA_ERROR_UNSUPPORTED_PTX_VERSION));
static_assert(same(gpu::driver::stream_apart_from_default, CU_STREAM_NON_BLOCKING));
static_assert(same(gpu::driver::event_without_timing, CU_EVENT_DISABLE_TIMING));
static_assert(same(gpu::driver::host_memory_mapped_everywhere, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
static_assert(same(gpu::driver::host_memory_mapped_everywhere,
                   CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
static_assert(same(gpu::driver::managed_for_every_stream, CU_MEM_ATTACH_GLOBAL));
static_assert(same(gpu::driver::capture_without_restrictions, CU_STREAM_CAPTURE_MODE_RELAXED));
static_assert(same(gpu::driver::advise_accessed_by, CU_MEM_ADVISE_SET_ACCESSED_BY));
static_assert(same(gpu::driver::ordinal_of_host, CU_DEVICE_CPU));
static_assert(same(gpu::pool_properties::release_threshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD));
static_assert(sizeof(gpu::pool_properties) == sizeof(CUmemPoolProps));

}  // namespace cuda_abi
