#include "jit/jit_work.hpp"

#include "blocks/gpu_grid.hpp"
#include "core/launch.hpp"
#include "core/profile.hpp"
#include "core/text.hpp"
#include "gpu/fast_path.hpp"

#include <array>

namespace par::detail::rtc {
namespace {

constexpr std::size_t most_jit_arguments = 255;

class grid_work final : public jit_work {
 public:
  grid_work(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const gpu::device& on,
            const grid& shape)
      : jit_work(kernel, call, on, location_of(shape)), shape_(shape) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<grid_work>(*this); }

  void load_on_gpu(gpu::device& on) const override {
    blocks::check_grid(shape_, blocks::gpu_limits(on, kernel_->loaded_on(on), false));
  }

  void run_on_gpu(gpu::launcher& on, binding& closure) const override {
    on.launch(kernel_->loaded_on(on.device), blocks::geometry_for(shape_, false), parameters(nullptr, closure),
              what.where);
    if (profile::is_active()) profile::note_shape(text("jit, blocks of ", blocks::volume(shape_.threads())));
  }

 private:
  grid shape_;
};

}  // namespace

gpu::device& accept(const kernel_state& kernel, const erased_call& call, const std::source_location& where) {
  if (call.layout.arguments.size() > most_jit_arguments)
    refuse("a jit kernel takes 255 arguments at most; use a struct");
  kernel.check(call.layout, where);
  return current_gpu("Choose one with par::use or PAR_DEVICE; par-info lists them");
}

jit_work::jit_work(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const gpu::device& on,
                   const std::source_location& where)
    : work({&kernel->body_for(call.layout, on.facts.gpu.value_or(gpu_vendor::cuda)), call.closure, where}),
      kernel_(kernel),
      layout_(&call.layout) {}

void jit_work::run_on_host(const void* /*closure*/) const { refuse("code from par::jit runs only on a GPU"); }

void jit_work::simulate(const void* closure, sim::context& /*checks*/) const { run_on_host(closure); }

void** jit_work::parameters(const void* first, binding& closure) const {
  static constinit thread_local std::array<const void*, most_jit_arguments + 1> list{};
  const std::byte* const bound = gpu::bind_for_gpu(closure);
  auto* next = list.data();
  if (first != nullptr) *next++ = first;
  for (const argument& each : layout_->arguments) *next++ = bound + each.offset;
  return const_cast<void**>(list.data());
}

void launch(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const grid& shape, bool by_count) {
  gpu::device& on = accept(*kernel, call, location_of(shape));
  const blocks::grid_limits limits = blocks::gpu_limits(on, kernel->loaded_on(on), false);
  const grid chosen = by_count ? blocks::grid_for_count(shape, limits) : shape;
  blocks::check_grid(chosen, limits);
  if (blocks::volume(chosen.blocks()) > 0) submit(grid_work(kernel, call, on, chosen));
}

}  // namespace par::detail::rtc
