// A kernel on a GPU.
#include "blocks/gpu_grid.hpp"
#include "blocks/kernel_work.hpp"
#include "core/profile.hpp"
#include "core/site.hpp"
#include "core/text.hpp"
#include "gpu/fast_path.hpp"
#include "gpu/launcher.hpp"

namespace par::detail::blocks {
namespace {

struct kernel_site final : gpu_site {
  kernel_site(gpu::device& on, const task& what, const kernel_code& code) {
    const gpu::device::scope active(on);
    loaded = on.load(what, code.gpu_kernel);
    allow_large_shared_memory(on, loaded);
  }

  gpu::kernel loaded;
};

const gpu::kernel& kernel_on(gpu::device& on, const task& what, const kernel_code& code) {
  return site_on_gpu<kernel_site>(what, on.slot, on, what, code).loaded;
}

}  // namespace

grid_limits limits_on_gpu(gpu::device& on, const task& what, const kernel_code& code) {
  return gpu_limits(on, kernel_on(on, what, code), code.cooperative);
}

// A recording may be replayed on another device than the one that first checked its grid.
void kernel_work::load_on_gpu(gpu::device& on) const { check_grid(shape_, limits_on_gpu(on, what, *code_)); }

// HIP does not capture a cooperative launch: it runs it at once.
std::optional<std::uint64_t> kernel_work::gpu_plan(gpu::device& on, binding& /*closure*/) const {
  if (code_->cooperative && on.facts.gpu == gpu_vendor::hip) return {};
  return 0;
}

void kernel_work::run_on_gpu(gpu::launcher& on, binding& closure) const {
  const gpu::kernel& loaded = kernel_on(on.device, what, *code_);
  gpu_grid launch{};
  launch.box.tag = on.tag(what.where);
  launch.box.rank = rank_of_kernel;
  // A large tile looks the same, and costs its threads one needless store.
  launch.box.can_fail = loaded.facts.static_shared_bytes >= shared_bytes_of_failing_loop;
  launch.shared_bytes = static_cast<std::uint32_t>(shape_.shared_bytes());
  on.launch(loaded, geometry_for(shape_, code_->cooperative),
            gpu::parameters_of({&launch}, closure, gpu::bind_for_gpu(closure), false), what.where);
  if (profile::is_active()) profile::note_shape(text("blocks of ", volume(shape_.threads())));
}

}  // namespace par::detail::blocks
