// A stencil's trips on the CPU. One step goes row by row; several go tile by tile, and stay in the cache.
#pragma once

#include "stencils/tiling.hpp"

#include <par/detail/stencils/stencil_loop.hpp>

#include <atomic>
#include <source_location>

namespace par::detail {

inline triple halo_of(const stencil_code& code, int steps) {
  const auto along = [&](int axis) { return index_t{steps} * reach_along(code.rank, code.radius, axis); };
  return {along(0), along(1), along(2)};
}

class host_passes {
 public:
  /// `pace` remembers the nanoseconds of one step of one element.
  host_passes(const stencil_code& code, const void* closure, const index_space& space,
              const std::source_location& where, std::atomic<float>& pace)
      : code_(code), closure_(closure), space_(space), where_(where), pace_(pace) {}

  /// The most steps that are worth taking in one trip.
  int best_depth() const;
  /// The passes of one object alternate between the same two arrays.
  void run(const stencil_pass& pass);

 private:
  std::optional<triple> tile_of(const stencil_pass& pass, int steps) const;
  void run_rows(const stencil_pass& pass) const;
  void run_tiles(const stencil_pass& pass) const;
  /// Calls `run(failed)`, which leaves the grid's index there if it throws.
  template <class Run>
  void located(const Run& run) const;

  const stencil_code& code_;
  const void* closure_;
  const index_space& space_;
  const std::source_location& where_;
  std::atomic<float>& pace_;
  /// After the first pass, both arrays hold the border that `edge::keep` keeps.
  bool has_border_ = false;
};

/// For tests: the steps of each trip that this thread takes, in tiles as small as can be. 0 leaves both to par.
extern constinit thread_local int forced_host_depth;

}  // namespace par::detail
