// The memory of pinned_allocator. Pinning it only when a device needs it starts no driver early, and lets it outlive
// one.
#pragma once

#include "device/queue.hpp"

namespace par::detail {

/// Pins the allocator's block that holds `address`, if there is one and the device will have it.
void pin_if_asked(device_queue& on, const void* address);

}  // namespace par::detail
