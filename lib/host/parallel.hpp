// Runs a body's positions on the CPU: inline if they are cheap, and on the pool if not.
#pragma once

#include "core/site.hpp"

#include <par/config.hpp>

#include <functional>

namespace par::detail::host {

/// Calls `chunk(begin, end)` to cover 0 to `count`, as a body: loops inside it run serially. The first exception
/// stops the rest and is rethrown. `site` remembers what a position costs.
void run_chunks(site_state& site, index_t count, const std::function<void(index_t, index_t)>& chunk);

}  // namespace par::detail::host
