// What a thread_local generator was: random numbers at any depth of a body's calls, and the same on every device.
#pragma once

#include <par/assert.hpp>
#include <par/config.hpp>
#include <par/detail/launch/generator_stage.hpp>
#include <par/element.hpp>
#include <par/random.hpp>

#include <cstdint>

namespace par {

/// A seed may have any bits, and the stage's memory overlaps no array.
template <>
inline constexpr bool pointer_free<detail::seeded_argument> = true;

/// An argument that the body does not receive. It gives each index a generator, `rng(seed, position in the space)`.
[[nodiscard]] inline detail::seeded_argument seeded(std::uint64_t seed) { return {seed, {}, false, {}}; }

/// The running index's generator. Outside any body, that of the calling thread.
[[nodiscard]] PAR_FN PAR_DETAIL_INLINE rng& this_rng() {
#if PAR_DETAIL_DEVICE_PASS
  PAR_ASSERT(detail::in_seeded_index() || detail::generators_seal() == detail::seal_of_launch(), PAR_DETAIL_NOT_SEEDED);
  return *detail::generator_of_gpu_thread();
#else
  return detail::mode.generator != nullptr ? *detail::mode.generator : detail::generator_of_thread();
#endif
}

}  // namespace par
