// What a body tells the simulator's checks. Call these only while `mode.barred` is `host_bar::simulating`.
#pragma once

#include <cstddef>

namespace par::detail {

/// The running index or thread is about to use these bytes atomically.
void note_atomic(const void* address, std::size_t bytes);

}  // namespace par::detail
