#include "gpu/library.hpp"

#include "core/text.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

namespace par::detail::gpu {

library::library(const char* what, std::initializer_list<const char*> names) {
  std::string first_reason;
  for (const char* const name : names) {
    std::string reason;
    name_ = name;
    handle_ = os::open_library(name_, reason);
    if (handle_ != nullptr) return;
    if (first_reason.empty()) first_reason = reason;
  }
  throw no_device(text(what, " is not installed (", first_reason, ')'));
}

void* library::address_of(const char* symbol) const {
  if (void* const address = os::find_symbol(handle_, symbol)) return address;
  throw no_device(text(name_, " is too old: it has no ", symbol));
}

}  // namespace par::detail::gpu
