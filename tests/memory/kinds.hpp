// What the tests of memory kinds have in common.
#pragma once

#include "device/backend.hpp"
#include "support/support.hpp"

/// Managed memory is tested on the simulator alone, since a mistake with it can stall a GPU that others use.
inline std::vector<par::memory> testable_kinds() {
  using enum par::memory;
  std::vector all{automatic, mirrored, mapped, device};
  if (!par::current_device().is_gpu()) all.push_back(unified);
  return all;
}

inline const par::detail::device_facts& current_facts() { return par::detail::backend_of(par::current_device()).facts; }

/// Whether memory of the default kind, and borrowed memory, has to be copied.
inline bool device_copies() { return par::current_device() != par::cpu() && !current_facts().shares_host_memory; }

template <class Work>
std::int64_t bytes_moved_by(const Work& work) {
  const par::transfer_totals moved = transfers_of(work);
  return moved.bytes_to_device + moved.bytes_to_host;
}

/// `to += from + 1`
struct add_rows {
  PAR_FN void operator()(int y, int x, par::view<int, 2> to, par::view<const int, 2> from) const {
    to(y, x) += from(y, x) + 1;
  }
};

inline void add(const par::view<int, 2>& to, const par::view<const int, 2>& from) {
  par::for_each(to.shape(), add_rows{}, to, from);
}
