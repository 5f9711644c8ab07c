#include "os/modules.hpp"
#include "os/windows_api.hpp"

namespace par::detail::os {

void keep_loaded(const void* code) noexcept {
  HMODULE module = nullptr;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<const char*>(code), &module);
}

bool is_in_static_storage(const void* address) {
  MEMORY_BASIC_INFORMATION region;
  return VirtualQuery(address, &region, sizeof region) != 0 && region.Type == MEM_IMAGE;
}

std::vector<static_variable> static_variables_beside(const void* /*code*/) { return {}; }

address_span code_beside(const void* /*code*/) { return {}; }

const void* module_start(const void* /*code*/) { return nullptr; }

bool peek(const std::byte* /*from*/, std::span<std::byte> /*to*/) { return false; }

}  // namespace par::detail::os
