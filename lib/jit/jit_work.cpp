// The launches of compiled kernels and compiled loops.
#include "base/text.hpp"
#include "blocks/grid_work.hpp"
#include "jit/program.hpp"
#include "launch/submit.hpp"
#include "loops/shape.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>

namespace par::detail::rtc {
namespace {

constexpr std::size_t most_jit_arguments = 255;

/// Checks the arguments, and gives the call the code for the current GPU's vendor.
task task_for(kernel_state& kernel, const erased_call& call, const std::source_location& where) {
  if (call.layout.arguments.size() > most_jit_arguments)
    refuse("a jit kernel takes 255 arguments at most; use a struct");
  kernel.check(call.layout, where);
  const gpu::device& on = current_gpu("Choose one with par::use or PAR_DEVICE; par-info lists them");
  return {&kernel.body_for(call.layout, on.facts.gpu.value_or(gpu_vendor::cuda)), call.closure, where};
}

template <class Work>
class jit_work : public Work {
 public:
  template <class... Rest>
  jit_work(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const std::source_location& where,
           const Rest&... rest)
      : Work(task_for(*kernel, call, where), rest...), kernel_(kernel), layout_(&call.layout) {}

  void run_on_host(const void* /*closure*/) const override { refuse("code from par::jit runs only on a GPU"); }
  void simulate(const void* closure, sim::context& /*checks*/) const override { run_on_host(closure); }

 protected:
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return {kernel_->load(on)}; }

  /// The call's arguments come after `first`, unless that is null.
  void start(gpu::attempt& launch, const gpu::launch_geometry& geometry, const void* first) const {
    std::array<const void*, most_jit_arguments + 1> parameters;
    auto* next = parameters.data();
    if (first != nullptr) *next++ = first;
    for (const argument& each : layout_->arguments) *next++ = launch.bound() + each.offset;
    launch.start(0, geometry, const_cast<void**>(parameters.data()));
  }

 private:
  std::shared_ptr<kernel_state> kernel_;
  const call_layout* layout_;
};

class text_kernel_work final : public jit_work<blocks::grid_work> {
 public:
  using jit_work::jit_work;
  std::unique_ptr<work> clone() const override { return std::make_unique<text_kernel_work>(*this); }

 private:
  void follow(const gpu::kernel_choice& /*chosen*/, gpu::attempt& launch) const override {
    start(launch, geometry_on(launch.on.device), nullptr);
  }
  std::string name_of(const gpu::kernel_choice& chosen, gpu::device& on) const override {
    return "jit, " + grid_work::name_of(chosen, on);
  }
};

class text_loop_work final : public jit_work<gpu::planned_work<>> {
 public:
  using jit_work::jit_work;
  std::unique_ptr<work> clone() const override { return std::make_unique<text_loop_work>(*this); }
  /// Its indices are all 64 bits wide.
  bool check(const signature& /*body*/, backend& /*on*/) const override { return true; }

 private:
  void follow(const gpu::kernel_choice& /*chosen*/, gpu::attempt& launch) const override {
    gpu::for_each_box({}, space, [&](const gpu_box& box, const gpu::launch_geometry& geometry) {
      loop_part part{{}, box.total};
      std::ranges::copy(box.axes, part.axes);
      start(launch, geometry, &part);
    });
  }
  std::string name_of(const gpu::kernel_choice& /*chosen*/, gpu::device& /*on*/) const override { return "jit"; }
};

}  // namespace

void launch(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const grid& shape, bool by_count) {
  submit(text_kernel_work(kernel, call, location_of(shape), shape, by_count));
}

void launch(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const index_space& space,
            const std::source_location& where) {
  if (space.rank != kernel->axes) {
    throw error(text("par: the loop at ", place_text(where), " names ", kernel->axes, " indices, but its space has ",
                     space.rank, "; give one count or range for each, as in par::ndrange(h, w)"));
  }
  const text_loop_work job(kernel, call, where, space);
  if (job.size > 0) submit(job);
}

}  // namespace par::detail::rtc
