// A function of a vendor's driver, found by its name when the driver is loaded.
#pragma once

#include "gpu/library.hpp"

#include <par/detail/device/toolchain.hpp>

#include <optional>
#include <utility>

namespace par::detail::gpu {

/// The vendors agree on the codes that par looks at.
using status = int;
inline constexpr status success = 0, no_memory = 2, shutting_down = 4, unknown_function = 98, not_ready = 600;

struct found_call {
  library::symbol_address address{};
  /// HIP keeps a thread's last error, where the program's next check would find one that par has dealt with. So a call
  /// takes its own error away, unless the program's is there already. Null for CUDA's driver, which keeps none.
  status (*peek_at_error)() = nullptr, (*take_error)() = nullptr;
};

template <class... Parameters>
struct call {
  call(const found_call& given) : function(given.address), found(given) {}

  status operator()(Parameters... arguments) const {
    const bool must_clear = found.peek_at_error != nullptr && found.peek_at_error() == success;
    const status result = function(arguments...);
    if (result != success && must_clear) found.take_error();
    return result;
  }

  status (*function)(Parameters...);
  found_call found;
};

class call_source {
 public:
  /// Every call is null.
  call_source() = default;
  call_source(gpu_vendor vendor, library symbols) : is_hip_(vendor == gpu_vendor::hip), symbols_(std::move(symbols)) {
    if (is_hip_) errors_ = {{}, symbols_->find("hipPeekAtLastError"), symbols_->find("hipGetLastError")};
  }

  /// Throws no_device if the driver is too old to have it.
  found_call find(const char* name) const {
    return {symbols_ ? symbols_->find(name) : errors_.address, errors_.peek_at_error, errors_.take_error};
  }
  found_call find(const char* in_cuda, const char* in_hip) const { return find(is_hip_ ? in_hip : in_cuda); }
  found_call find_if_present(const char* name) const {
    return symbols_ && symbols_->has(name) ? find(name) : found_call{};
  }
  found_call find_if_present(const char* in_cuda, const char* in_hip) const {
    return find_if_present(is_hip_ ? in_hip : in_cuda);
  }

 private:
  bool is_hip_ = false;
  std::optional<library> symbols_;
  found_call errors_;
};

}  // namespace par::detail::gpu
