#include "gpu/launcher.hpp"

#include "core/text.hpp"
#include "gpu/stream_queue.hpp"

namespace par::detail::gpu {

launcher::launcher(stream_queue& owner, stream_handle stream)
    : owner(owner), device(owner.gpu()), stream(stream), capturing(stream != owner.native()) {}

launch_tag launcher::tag(const std::source_location& where) const {
  return owner.faults().tag(where, owner.next_sequence());
}

void launcher::launch(const kernel& code, const launch_geometry& geometry, void** parameters,
                      const std::source_location& where) const {
  try {
    device.check(device.api.launch(code.function, geometry, stream, parameters), "launching a kernel");
  } catch (...) {
    rethrow_while(text("starting the loop at ", place_text(where)));
  }
  device.note_launch(where);
}

}  // namespace par::detail::gpu
