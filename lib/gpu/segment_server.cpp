#include "gpu/segment_server.hpp"

#include "gpu/stream_queue.hpp"

#include <par/error.hpp>

#include <atomic>
#include <chrono>
#include <thread>

namespace par::detail::gpu {

growth_memory::growth_memory(device& on)
    : requests(reinterpret_cast<segment_requests*>(on.allocate_host(most_lists * sizeof(segment_requests)))),
      device_(on) {
  if (requests == nullptr) refuse_host_memory(most_lists * sizeof(segment_requests));
  if (!on.hardware.has_pools || on.api.create_pool(on.ordinal, pool_) != success ||
      on.api.create_stream(&stream_, driver::stream_apart_from_default) != success) {
    pool_ = nullptr;
  }
}

std::byte* growth_memory::allocate(std::size_t bytes) noexcept {
  driver& api = device_.api;
  void* block = nullptr;
  const bool has_it = pool_ == nullptr ? api.allocate(&block, bytes) == success
                                       : api.allocate_from_pool(&block, bytes, pool_, stream_) == success &&
                                             api.synchronize_stream(stream_) == success;
  return has_it ? static_cast<std::byte*>(block) : nullptr;
}

void growth_memory::free(std::span<std::byte* const> blocks) noexcept {
  driver& api = device_.api;
  for (std::byte* const each : blocks) pool_ != nullptr ? api.free_to_pool(each, stream_) : api.free(each);
  if (pool_ == nullptr) return;
  api.synchronize_stream(stream_);
  api.trim_pool(pool_, 0);
}

void segment_server::add(segment_store& store, list_segments* table) {
  device& gpu = on_.gpu();
  if (stores_.size() == growth_memory::most_lists)
    throw error("par: a loop has too many maps and vectors that grow; split it in two");
  if (!alone_) alone_ = std::unique_lock(gpu.growth_mutex);
  store.requests = gpu.growth().requests + stores_.size();
  *store.requests = {};
  store.table = table;
  stores_.push_back(&store);
  // An earlier piece of a streamed loop may have put items in segments.
  auto* const bytes = reinterpret_cast<std::byte*>(table);
  const list_segments& known = store;
  store.last_segment() < 0 && !store.failure() ? on_.zero(bytes, sizeof known)
                                               : on_.upload(bytes, &known, sizeof known);
}

status segment_server::finish() noexcept {
  using namespace std::chrono_literals;
  if (stores_.empty()) return success;
  const auto start = std::chrono::steady_clock::now();
  status state = not_ready;
  while ((state = on_.gpu().api.query_stream(static_cast<stream_handle>(on_.native()))) == not_ready) {
    for (segment_store* const store : stores_) {
      for (int number = 0; number < list_segments::most; ++number) {
        if (std::atomic_ref(store->requests->asked[number]) != 0 && store->requests->answers[number] == 0)
          std::atomic_ref(store->requests->answers[number]) = store->take(number);
      }
    }
    // A sleep would lengthen a short loop by too large a part.
    if (std::chrono::steady_clock::now() - start > 50ms) std::this_thread::sleep_for(100us);
  }
  for (segment_store* const store : stores_) {
    if (store->requests->has_timed_out != 0) store->note_timeout();
  }
  stores_.clear();
  alone_ = {};
  return state;
}

void segment_server::serve() { on_.gpu().check(finish(), "running its loops"); }

}  // namespace par::detail::gpu
