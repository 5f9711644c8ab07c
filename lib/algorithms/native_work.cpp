// The work of an algorithm, which queues its own kernels.
#include "base/body_allocations.hpp"
#include "base/pool.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "gpu/launcher.hpp"
#include "gpu/stream_queue.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "os/escape.hpp"
#include "profile/profile.hpp"
#include "sim/context.hpp"

#include <par/detail/algorithms/native.hpp>
#include <par/error.hpp>

namespace par::detail {
namespace {

class native_work final : public work {
 public:
  native_work(const task& body, const native_code& code) : work(body), code_(&code) {
    // It takes no indices, so there is nothing to ask a device about.
    state_of(body).has_signature.store(true, std::memory_order_release);
  }
  /// It only checks that the body can take those indices.
  native_work(const task& body, const index_space& indices) : work(body, indices) {}

  bool check(const signature& body, backend& on) const override { return work::check(body, on) && code_ != nullptr; }
  std::unique_ptr<work> clone() const override { return std::make_unique<native_work>(*this); }

  void run_on_host(const void* closure) const override {
    run_with(closure, mode.in_host_body ? 1 : host::thread_count());
  }

  void simulate(const void* closure, sim::context& checks) const override {
    checks.for_each_index({1, {range(1)}}, [&](index_t /*position*/, const index_t* /*index*/) {
      const own_allocations of_the_algorithm;
      run_with(closure, 1);
    });
  }

  void run_on_gpu(gpu::launcher& on, binding& closure) const override {
    const std::byte* const bound = gpu::bind_for_gpu(closure);
    on.device.note_launch(what.where);
    if (profile::is_active()) profile::note_shape("algorithm");
    on.owner.note_foreign_kernel();
    // The arrays are locked. Code that uses one from the host gets the simulator's error, and not a deadlock.
    const value_scope guarded(mode.guard, &simulation);
    code_->run_on_gpu(bound, gpu_access(on, what.where));
  }

  /// It allocates, so a graph cannot hold it.
  std::optional<std::uint64_t> gpu_plan(gpu::launcher& /*on*/, binding& /*closure*/) const override { return {}; }

 private:
  void run_with(const void* closure, int threads) const {
    try {
      os::call_with_escape([&] { code_->run_on_host(closure, host_team(threads)); });
    } catch (const std::bad_alloc&) {
      rethrow_while(text("running the algorithm at ", place_text(what.where)));
    }
  }

  const native_code* code_ = nullptr;
};

}  // namespace

void launch_native(const task& what, const native_code& code) { submit(native_work(what, code)); }
void require_indices_fit(const task& what, const index_space& space) { submit(native_work(what, space)); }

void launch_native_now(const task& what, const native_code& code) {
  if (mode.guard != nullptr) require_host_access("par::with_thrust");
  lineage sources;
  native_work job(what, code);
  job.result_sources = &sources;
  const mark launched = submit(job);
  if (!launched.on->device().facts.gpu) launched.on->wait();
  throw_failure_in(sources);
}

void host_team::in_parallel(index_t parts, const std::function<void(index_t)>& run) const {
  const auto run_some = [&](index_t begin, index_t end) {
    os::call_with_escape([&] {
      for (index_t part = begin; part < end; ++part) run(part);
    });
  };
  if (threads_ == 1 || parts <= 1) return run_some(0, parts);
  std::atomic<float> untimed{0};
  host::run_chunks(untimed, parts, run_some);
}

void* gpu_access::stream() const { return on_.stream; }

int gpu_access::multiprocessors() const { return on_.device.facts.multiprocessors; }

launch_tag gpu_access::tag() const { return on_.tag(where_, true); }

void* gpu_access::allocate(std::size_t bytes) const {
  if (void* const block = on_.device.allocate(bytes > 0 ? bytes : 1, on_.stream)) return block;
  throw out_of_memory(text("par: ", on_.device.facts.name, " has no room for the ", bytes_text(bytes),
                           " that the algorithm at ", place_text(where_),
                           " works in. Let go of other arrays, or lower the device's memory limit"));
}

void gpu_access::free(void* block) const noexcept {
  try {
    on_.device.free(static_cast<std::byte*>(block), on_.stream);
  } catch (...) {
    log_unless_seen(std::current_exception());
  }
}

void gpu_access::check(int status) const {
  try {
    on_.device.check(status, "running an algorithm");
  } catch (...) {
    rethrow_while(text("starting the algorithm at ", place_text(where_)));
  }
}

}  // namespace par::detail
