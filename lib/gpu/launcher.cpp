#include "gpu/launcher.hpp"

#include "gpu/stream_queue.hpp"
#include "launch/growing_launch.hpp"

namespace par::detail::gpu {

launcher::launcher(stream_queue& owner, stream_handle stream)
    : owner(owner), device(owner.gpu()), stream(stream), capturing(stream != owner.native()), server(owner) {}

launch_tag launcher::tag(const std::source_location& where, bool can_fail) const {
  has_captured_check |= capturing && can_fail;
  if (can_fail && !capturing) owner.prepare_for_failure();
  return owner.faults().tag(where, capturing ? launch_tag::in_replay : owner.next_sequence());
}

const std::byte* bind_for_gpu(binding& closure) {
  for (use& each : closure.uses()) {
    each.owner = each.is_regular_here() ? nullptr : reinterpret_cast<control*>(irregular);
  }
  std::byte* const bound = closure.bind();
  if (!closure.objects().empty() && closure.objects().go_in_closure()) closure.objects().put_in_closure(bound);
  if (closure.growing != nullptr) closure.growing->attach(bound);
  return bound;
}

}  // namespace par::detail::gpu
