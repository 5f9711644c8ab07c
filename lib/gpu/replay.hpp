// Replays a recording as a graph.
#pragma once

#include "device/queue.hpp"

#include <memory>
#include <span>

namespace par::detail::gpu {

class stream_queue;

/// Needs a device::scope.
void replay(stream_queue& on, std::span<const replay_step> steps, index_t times, std::unique_ptr<replay_cache>& cache);
/// As device_queue::repeat_until. It waits.
index_t replay_until(stream_queue& on, std::span<const replay_step> steps, index_t most, const std::byte* flag,
                     std::uint64_t bits, std::unique_ptr<replay_cache>& cache);

}  // namespace par::detail::gpu
