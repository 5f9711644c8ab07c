// The CPU as a device. Its work is done when the launch returns.
#include "device/backend.hpp"

#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "host/stage_buffers.hpp"
#include "host/vectors.hpp"
#include "launch/binding.hpp"
#include "launch/work.hpp"
#include "os/os.hpp"

#include <chrono>

#include <par/error.hpp>

namespace par::detail {
namespace host {
namespace {

class clock_stamp final : public stamp {
 public:
  bool is_reached() override { return true; }
  double seconds_since(stamp& earlier) override {
    return std::chrono::duration<double>(time_ - static_cast<clock_stamp&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class immediate_queue final : public queue {
 public:
  using queue::queue;
  void run(const work& job, binding& closure) override {
    const std::byte* const bound = closure.bind();
    const value_scope chosen(mode.vectors, vectors_for(closure, bound));
    const auto run_job = [&] {
      try {
        job.what.body->stage_count > 0 ? stage_buffers(job, closure, bound).run() : job.run_on_host(bound);
      } catch (const body_fault&) {
        // A check that fails while totals are joined or stored belongs to no index.
        std::rethrow_exception(located_failure(loop_position_text({}, place_text(job.what.where))));
      }
    };
    object_images& objects = closure.objects();
    if (objects.empty()) return run_job();
    objects.watch();
    try {
      run_job();
    } catch (...) {
      objects.have_changed(true);
      throw;
    }
    if (objects.have_changed(true)) throw kernel_error(changed_object_text(job.what.where));
  }
  std::unique_ptr<stamp> now() override { return std::make_unique<clock_stamp>(); }
};

device_facts describe_processor() {
  const std::string model = os::processor_name();
  return {.name = text("CPU (", model.empty() || model == "unknown" ? "" : model + ", ", thread_count(),
                       thread_count() == 1 ? " thread)" : " threads)"),
          .id = "cpu",
          .vendor = "host",
          .architecture = os::processor_architecture(),
          .gpu = {},
          .multiprocessors = thread_count(),
          .unified_memory = true,
          .memory_total = os::memory_total()};
}

class processor final : public backend {
 public:
  processor() : backend(describe_processor()) {}
  std::size_t memory_free() override { return os::memory_available(); }

 protected:
  std::unique_ptr<queue> make_queue() override { return std::make_unique<immediate_queue>(*this); }
};

}  // namespace
}  // namespace host

backend& host_backend() { return immortal<host::processor>(); }

}  // namespace par::detail
