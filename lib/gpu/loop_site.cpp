#include "gpu/loop_site.hpp"

#include <bit>

namespace par::detail::gpu {

loop_site& loop_site::of(device& on, const task& what, const loop_code& code) {
  return site_on_gpu<loop_site>(what, on.slot, on, what, code);
}

loop_site::loop_site(device& on, const task& what, const loop_code& code)
    : resident_threads_(index_t{on.facts.multiprocessors} * on.hardware.threads_per_multiprocessor) {
  const device::scope active(on);
  for (int number = 0; number < loop_kernel_count; ++number) {
    if (code.kernels[number] == nullptr) continue;
    kernels.at(number) = on.load(what, code.kernels[number]);
    usable_.at(number) = kernels.at(number).facts.local_bytes <= kernels[0].facts.local_bytes;
  }
}

loop_facts loop_site::facts_for(proof shown, std::size_t element_size) const {
  return {shown, element_size, usable_, resident_threads_};
}

tuner& loop_site::tuner_for(const task& what, const index_space& space, const loop_facts& facts, bool only_the_guess) {
  // One functor can serve many lines. Everything that is_allowed reads must be in the key.
  std::uint64_t key = what.where.line();
  key = key << 2 | static_cast<std::uint64_t>(facts.shown);
  for (int axis = 0; axis < space.rank; ++axis) {
    const range& along = space.axes[axis];
    key = key << 6 | static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(along.size())));
    key = key << 1 | (along.step() == 1 ? 1U : 0U);
  }
  const auto known = tuners_.find(key);
  if (known != tuners_.end()) return known->second;
  std::vector<shape> shapes = candidates_for(space, facts);
  if (only_the_guess) shapes.resize(1);
  return tuners_.try_emplace(key, shapes).first->second;
}

}  // namespace par::detail::gpu
