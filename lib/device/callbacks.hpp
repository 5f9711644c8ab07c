// Host functions that wait for a queue. They run on threads of par's and not the driver's, so they may use arrays.
#pragma once

#include "device/queue.hpp"

#include <cstdint>
#include <functional>

namespace par::detail {

/// Calls `function` after the queue's work and callbacks so far. What it throws is a failure of this thread's work
/// there.
void call_after(queue& on, std::function<void()> function);

// Inside a callback these return at once, since it might be waiting for itself.
void wait_for_callbacks_on(const queue& on);
void wait_for_callbacks_of(std::uint32_t thread);
/// Waits for every callback, and for their threads to end.
void finish_callbacks();

}  // namespace par::detail
