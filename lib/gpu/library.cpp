#include "gpu/library.hpp"

#include "base/text.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <filesystem>

namespace par::detail::gpu {

library::library(const char* what, const std::vector<std::string>& names) {
  std::string first_reason;
  for (const std::string& name : names) {
    std::string reason;
    name_ = name;
    handle_ = os::open_library(name_, reason);
    if (handle_ != nullptr) return;
    if (first_reason.empty()) first_reason = reason;
  }
  throw no_device(text(what, " is not installed (", first_reason, ')'));
}

std::string library::file() const {
  std::error_code unknown;
  const std::filesystem::path real = std::filesystem::canonical(os::library_path(handle_), unknown);
  return unknown ? name_ : real.string();
}

void* library::look_up(const char* symbol) const {
  // par's own build of HIP for NVIDIA's GPUs hands its calls out from a table.
  void* const table = os::find_symbol(handle_, "par_find_hip_call");
  return table != nullptr ? reinterpret_cast<void* (*)(const char*)>(table)(symbol) : os::find_symbol(handle_, symbol);
}

library::symbol_address library::find(const std::string& symbol) const {
  if (void* const address = look_up(symbol.c_str())) return {address};
  throw no_device(text(name_, " is too old: it has no ", symbol));
}

}  // namespace par::detail::gpu
