// The functions that call a kernel's body on the host.
#pragma once

#include <par/config.hpp>
#include <par/detail/blocks/blocks.hpp>
#include <par/detail/host/vectors.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/thread.hpp>

namespace par::detail {

/// Calls `run(thread)` for each thread of the sweep, and stops after the first that has waited.
template <class Run>
PAR_DETAIL_PASSES_ON void sweep_threads(host_sweep& blocks, const Run& run) {
  // A body that never waits does not let this copy escape, so it stays in registers.
  host_thread own = blocks.at;
  const xyz<int> among = own.place.block_dim;
  try {
    for (int block = own.place.block_idx.x, end = blocks.end_block; block < end; ++block) {
      blocks.at.place.block_idx.x = own.place.block_idx.x = block;
      for (int z = 0; z < among.z; ++z) {
        for (int y = 0; y < among.y; ++y) {
          for (int x = 0; x < among.x; ++x) {
            own.place.thread_idx = {x, y, z};
            own.tracked = nullptr;
            run(own);
            if (own.tracked != nullptr) return;
          }
        }
      }
    }
  } catch (...) {
    blocks.at.place.thread_idx = own.place.thread_idx;
    blocks.is_exact = true;
    throw;
  }
}

template <class Closure, bool Cooperative>
struct host_kernel {
  PAR_DETAIL_OUT_OF_LINE static void run_thread(const void* closure, host_thread& self) {
    static_cast<const Closure*>(closure)->on_host(thread(self, Cooperative));
  }

  static void sweep(const void* closure, host_sweep& blocks) {
    const auto in_clone = [&](const void* rebuilt) PAR_DETAIL_FLATTEN {
      with_bound_copy<Closure, true>(rebuilt, [&](const Closure& body) PAR_DETAIL_FLATTEN {
        sweep_threads(blocks, [&](host_thread& self) PAR_DETAIL_FLATTEN { body.on_host(thread(self, Cooperative)); });
      });
    };
    if (is_dense<Closure>(closure) && try_clone<Closure>(mode.vectors, closure, in_clone)) return;
    sweep_threads(blocks, [&](host_thread& self) { run_thread(closure, self); });
  }
};

}  // namespace par::detail
