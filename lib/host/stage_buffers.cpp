#include "host/stage_buffers.hpp"

#include "base/pool.hpp"
#include "base/text.hpp"
#include "host/parallel.hpp"
#include "launch/growing_launch.hpp"

#include <cstring>

namespace par::detail::host {

stage_buffers::stage_buffers(const work& job, binding& closure, const void* bound) : job_(job), bound_(bound) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  const auto lanes = static_cast<std::size_t>(thread_count());
  if (closure.growing != nullptr) closure.growing->attach(bound);
  for (const stage_request& wanted : stage_requests(job.what, bound)) {
    const bool pays = wanted.host_bytes > 0 && wanted.host_bytes <= most_bytes &&
                      buffer_pays(wanted, wanted.host_bytes, thread_count(), job, closure);
    *wanted.memory = {};
    if (wanted.private_bytes == 0 && !pays) continue;
    stages_.push_back({wanted, std::vector<aligned_room>(lanes), std::vector<std::byte*>(lanes)});
    wanted.memory->start = static_cast<void*>(stages_.back().starts.data());
  }
}

void stage_buffers::open_own() {
  for (auto& [wanted, rooms, starts] : stages_) {
    if (starts[running_lane()] != nullptr) continue;
    rooms[running_lane()] = aligned_room(1, wanted.private_bytes + wanted.host_bytes);
    starts[running_lane()] = static_cast<std::byte*>(std::memset(rooms[running_lane()].at(0), 0, wanted.host_bytes));
  }
}

void stage_buffers::run() {
  {
    // A loop inside a body runs on this thread alone, and starts no chunks.
    if (mode.in_host_body) open_own();
    const value_scope<stage_buffers*> running(of_caller, mode.in_host_body ? of_caller : this);
    job_.run_on_host(bound_);
  }
  for (stage& each : stages_) {
    std::erase(each.starts, nullptr);
    if (each.wanted.close_on_host == nullptr || each.starts.empty()) continue;
    const auto count = static_cast<int>(each.starts.size());
    std::atomic<float> nanoseconds_each = 2 + static_cast<float>(count) / 4;
    run_chunks(nanoseconds_each, each.wanted.items, [&](index_t begin, index_t end) {
      each.wanted.close_on_host(each.wanted.argument, each.starts.data(), count, begin, end);
    });
  }
}

}  // namespace par::detail::host
