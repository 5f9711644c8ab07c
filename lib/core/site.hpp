// What the library remembers about one body.
#pragma once

#include <par/detail/task.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

namespace par::detail {

inline constexpr int most_gpus = 64;

/// What one kind of work keeps for one body on one GPU.
struct gpu_site {
  virtual ~gpu_site() = default;
};

struct site_state {
  /// Guards first-time work.
  std::mutex mutex;
  std::atomic<bool> has_signature{false};
  signature parameters{};
  /// A GPU's compiler has kept its code.
  std::atomic<bool> is_whole{false};
  /// From the last CPU run. 0 before the first.
  std::atomic<float> host_nanoseconds_each{0};
  std::array<std::atomic<gpu_site*>, most_gpus> gpus{};
};

/// Lasts as long as the process.
inline site_state& state_of(const task& what) {
  std::atomic<site_state*>& slot = what.body->memory->state;
  site_state* known = slot.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<site_state>();
  return slot.compare_exchange_strong(known, fresh.get(), std::memory_order_acq_rel) ? *fresh.release() : *known;
}

/// The body's `Site` for the GPU in `slot`, made from `arguments` on first use.
template <class Site, class... Arguments>
Site& site_on_gpu(const task& what, int slot, Arguments&... arguments) {
  site_state& state = state_of(what);
  std::atomic<gpu_site*>& known = state.gpus.at(slot);
  if (known.load(std::memory_order_acquire) == nullptr) {
    const std::scoped_lock lock(state.mutex);
    if (known == nullptr) known.store(new Site(arguments...), std::memory_order_release);
  }
  return static_cast<Site&>(*known.load(std::memory_order_acquire));
}

}  // namespace par::detail
