#include "gpu/memory_calls.hpp"

#include <par/error.hpp>

#include <climits>

namespace par::detail::gpu {
namespace {

template <class Function, class... Names>
bool find_any(const driver& api, Function*& function, Names... names) {
  const auto find = [&](const char* name) {
    try {
      api.symbols->find(function, name);
      return true;
    } catch (const no_device&) {
      return false;
    }
  };
  return api.symbols && (find(names) || ...);
}

}  // namespace

struct memory_calls::cuda_rectangle {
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

memory_calls::memory_calls(const driver& api) {
  find_any(api, allocate_managed, "cuMemAllocManaged", "hipMallocManaged");
  find_any(api, prefetch, "cuMemPrefetchAsync", "hipMemPrefetchAsync");
  find_any(api, advise, "cuMemAdvise", "hipMemAdvise");
  if (find_any(api, unregister_host, "cuMemHostUnregister", "hipHostUnregister") &&
      find_any(api, address_on_device, "cuMemHostGetDevicePointer_v2", "hipHostGetDevicePointer")) {
    find_any(api, register_host, "cuMemHostRegister_v2", "hipHostRegister");
  }
  if (!find_any(api, cuda_copy_, "cuMemcpy2DAsync_v2")) find_any(api, hip_copy_, "hipMemcpy2DAsync");
}

bool memory_calls::can_copy(const row_layout& rows) const {
  return (cuda_copy_ != nullptr || hip_copy_ != nullptr) && rows.pitch <= INT_MAX && rows.count <= INT_MAX;
}

status memory_calls::copy(void* to, const void* from, const row_layout& rows, stream_handle stream) const {
  if (hip_copy_ != nullptr) {
    constexpr int the_addresses_tell = 4;
    return hip_copy_(to, rows.pitch, from, rows.pitch, rows.row_bytes, rows.count, the_addresses_tell, stream);
  }
  const cuda_rectangle rectangle{
      {.address = from, .pitch = rows.pitch}, {.address = to, .pitch = rows.pitch}, rows.row_bytes, rows.count};
  return cuda_copy_(&rectangle, stream);
}

device_facts with_memory_facts(device_facts facts, const driver& api, int ordinal) {
  status (*attribute)(int*, int, int) = nullptr;
  const bool is_cuda = find_any(api, attribute, "cuDeviceGetAttribute");
  if (!is_cuda && !find_any(api, attribute, "hipDeviceGetAttribute")) return facts;
  const auto has = [&](int cuda_number, int hip_number) {
    int value = 0;
    return attribute(&value, is_cuda ? cuda_number : hip_number, ordinal) == success && value != 0;
  };
  facts.shares_host_memory = has(18, 16);  // integrated
  facts.concurrent_managed_access = has(89, 9);
  return facts;
}

}  // namespace par::detail::gpu
