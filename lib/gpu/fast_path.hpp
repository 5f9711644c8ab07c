// The proof that a closure may be rebuilt from restrict words.
#pragma once

#include "core/binding.hpp"
#include "gpu/candidates.hpp"
#include "gpu/device.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace par::detail::gpu {

/// Binds the closure for a GPU, which marks the handles that are not regular.
const std::byte* bind_for_gpu(binding& closure);

/// Needs a device::scope.
proof prove(device& on, binding& closure, const std::byte* bound);

/// The kernel that PAR_SHAPE names. With "plain", no closure is ever rebuilt.
std::optional<int> forced_kernel();

/// A kernel's parameter list: `leading`, then the closure, whole or as words. It lasts until the thread's next call.
void** parameters_of(std::initializer_list<const void*> leading, const binding& closure, const std::byte* bound,
                     bool rebuilt);

}  // namespace par::detail::gpu
