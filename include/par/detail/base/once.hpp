// Values that are made on first use.
#pragma once

#include <par/config.hpp>

#include <atomic>

namespace par::detail {

/// What `make` returned at its first call, kept for the rest of the process. A static would do, but a child that is
/// forked while another thread makes one waits for it for ever. Here, threads that come together each make a value.
template <class Make>
PAR_DETAIL_PER_MODULE auto& once(Make make) {
  using value = decltype(make());
  static constinit std::atomic<value*> kept{nullptr};
  value* known = kept.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto* const fresh = new value(make());
  if (kept.compare_exchange_strong(known, fresh, std::memory_order_acq_rel)) return *fresh;
  delete fresh;
  return *known;
}

}  // namespace par::detail
