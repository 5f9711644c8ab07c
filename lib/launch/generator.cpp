// The generator that this_rng() gives outside any loop.
#include "base/assertion.hpp"

#include <par/detail/launch/generator_stage.hpp>

#include <atomic>

namespace par::detail {

rng& generator_of_thread() {
  if (mode.in_host_body || is_simulating()) fail("par: " PAR_DETAIL_NOT_SEEDED);
  // Programs choose small seeds, so no loop is likely to repeat these numbers.
  constexpr std::uint64_t seed = 0x7468'7265'6164'7321;
  static constinit std::atomic<std::uint64_t> threads{0};
  thread_local rng own(seed, threads++);
  return own;
}

}  // namespace par::detail
