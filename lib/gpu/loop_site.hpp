// One loop body on one GPU: its kernels, and the shapes chosen for it.
#pragma once

#include "core/site.hpp"
#include "gpu/candidates.hpp"
#include "gpu/device.hpp"
#include "gpu/tuner.hpp"

#include <par/detail/loop.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <mutex>

namespace par::detail::gpu {

class loop_site final : public gpu_site {
 public:
  /// Loads the kernels on first use.
  static loop_site& of(device& on, const task& what, const loop_code& code);

  loop_site(device& on, const task& what, const loop_code& code);

  loop_facts facts_for(proof shown, std::size_t element_size) const;
  /// Launches that are alike share one. Hold `mutex` while using it.
  tuner& tuner_for(const task& what, const index_space& space, const loop_facts& facts, bool only_the_guess);

  std::array<kernel, loop_kernel_count> kernels;
  std::mutex mutex;

 private:
  std::array<bool, loop_kernel_count> usable_{};
  index_t resident_threads_;
  std::map<std::uint64_t, tuner> tuners_;
};

}  // namespace par::detail::gpu
