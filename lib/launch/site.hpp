// What the library remembers about one body.
#pragma once

#include "launch/speeds.hpp"
#include "os/modules.hpp"

#include <par/detail/base/mode.hpp>
#include <par/detail/launch/task.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

namespace par::detail {

inline constexpr int most_gpus = 64;

/// What the GPU back end keeps for one body on one GPU.
struct gpu_site {
  virtual ~gpu_site() = default;
};

struct site_state {
  ~site_state() {
    for (const gpu_site* const each : gpus) delete each;
    for (const body_usage* const each : usages) delete each;
  }

  /// What some GPU's probe has shown. Null before the first.
  const body_usage* any_usage() const {
    const auto found = std::ranges::find_if(usages, [](const auto& each) { return each != nullptr; });
    return found != usages.end() ? found->load() : nullptr;
  }

  /// Guards `speeds`, and the making of `gpus`.
  std::mutex mutex;
  std::atomic<bool> has_signature{false};
  signature parameters{};
  /// From the last CPU run. 0 before the first.
  std::atomic<float> host_nanoseconds_each{0};
  /// On a GPU, a loop of up to this many indices that all run at once needs no tuning.
  std::atomic<index_t> untuned_size{1024};
  std::array<std::atomic<gpu_site*>, most_gpus> gpus{};
  std::array<std::atomic<const body_usage*>, most_gpus> usages{};
  /// By automatic device, and then by line and size.
  std::map<std::pair<const backend*, std::uint64_t>, loop_speeds> speeds;
};

/// Lasts as long as the process.
inline site_state& state_of(const task& what) {
  std::atomic<site_state*>& slot = what.body->memory->state;
  site_state* known = slot.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  // Queued work, recordings and the profile keep pointers into the module that holds the body. A worker must not wait
  // for the loader's lock, which its own caller may hold.
  if (!mode.in_host_body) os::keep_loaded(reinterpret_cast<const void*>(what.body->closure.copy));
  auto fresh = std::make_unique<site_state>();
  return slot.compare_exchange_strong(known, fresh.get(), std::memory_order_acq_rel) ? *fresh.release() : *known;
}

}  // namespace par::detail
