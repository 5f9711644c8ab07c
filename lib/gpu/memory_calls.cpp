#include "gpu/memory_calls.hpp"

#include <climits>

namespace par::detail::gpu {
namespace {

/// Finds a call under the name that one vendor gives it.
struct finder {
  const driver& api;
  bool is_hip;

  template <class Function>
  bool operator()(Function*& function, const char* cuda_name, const char* hip_name) const {
    const char* const name = is_hip ? hip_name : cuda_name;
    if (name != nullptr && api.symbols && api.symbols->has(name)) api.symbols->find(function, name);
    return function != nullptr;
  }
};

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

memory_calls::memory_calls(const driver& api, const device_facts& about) {
  const finder find{api, about.gpu == gpu_vendor::hip};
  find(allocate_managed, "cuMemAllocManaged", "hipMallocManaged");
  find(prefetch, "cuMemPrefetchAsync", "hipMemPrefetchAsync");
  find(advise, "cuMemAdvise", "hipMemAdvise");
  if (find(unregister_host, "cuMemHostUnregister", "hipHostUnregister") &&
      find(address_on_device, "cuMemHostGetDevicePointer_v2", "hipHostGetDevicePointer")) {
    find(register_host, "cuMemHostRegister_v2", "hipHostRegister");
  }
  find(cuda_copy_, "cuMemcpy2DAsync_v2", nullptr);
  find(hip_copy_, nullptr, "hipMemcpy2DAsync");
  find(take_last_error_, nullptr, "hipGetLastError");
}

status memory_calls::settled(status result) const {
  if (result != success && take_last_error_ != nullptr) take_last_error_();
  return result;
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
  const finder find{api, facts.gpu == gpu_vendor::hip};
  if (!find(attribute, "cuDeviceGetAttribute", "hipDeviceGetAttribute")) return facts;
  const auto has = [&](int cuda_number, int hip_number) {
    int value = 0;
    return attribute(&value, find.is_hip ? hip_number : cuda_number, ordinal) == success && value != 0;
  };
  facts.shares_host_memory = has(18, 16);  // integrated
  facts.concurrent_managed_access = has(89, 9);
  return facts;
}

}  // namespace par::detail::gpu
