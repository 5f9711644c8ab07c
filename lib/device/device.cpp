// The public device and stream, over back ends and queues.
#include "device/automatic.hpp"
#include "device/backend.hpp"
#include "device/callbacks.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"

#include <par/device.hpp>
#include <par/error.hpp>
#include <par/stream.hpp>

#include <utility>

namespace par {

std::string device::name() const { return backend_->facts.name; }
std::string device::id() const { return backend_->facts.id; }
std::string device::vendor() const { return backend_->facts.vendor; }
std::string device::architecture() const { return backend_->facts.architecture; }
bool device::is_gpu() const { return backend_->facts.gpu.has_value(); }
int device::multiprocessors() const { return backend_->facts.multiprocessors; }
int device::warp_size() const { return backend_->facts.warp_size; }
int device::clock_mhz() const { return backend_->facts.clock_mhz; }
bool device::supports_unified_memory() const { return backend_->facts.unified_memory; }
std::size_t device::memory_total() const { return backend_->facts.memory_total; }
std::size_t device::memory_free() const { return backend_->memory_free(); }

std::vector<device> devices() {
  std::vector<device> all;
  for (const auto vendor : {detail::gpu_vendor::cuda, detail::gpu_vendor::hip}) {
    for (detail::backend* const gpu : detail::gpus_of(vendor).devices) all.emplace_back(*gpu);
  }
  all.push_back(cpu());
  all.push_back(simulator());
  return all;
}

device cpu() { return device(detail::host_backend()); }
device simulator() { return device(detail::simulator_backend()); }
device automatic() { return device(detail::automatic_backend::instance()); }
device detail::definite_device() { return device(this_thread().current_backend().definite()); }
device current_device() { return device(detail::this_thread().current_backend()); }

device_guard::device_guard(detail::queue& target)
    : target_(target.hold().release()), outer_(std::exchange(detail::this_thread().chosen, &target)) {}

device_guard::~device_guard() {
  detail::this_thread().chosen = outer_;
  detail::queue_returner{}(target_);
}

device_guard use(const device& target) {
  return device_guard(detail::this_thread().own_queue(detail::backend_of(target)));
}
device_guard use(const stream& target) { return device_guard(*target.queue_); }

void synchronize() {
  detail::require_host_access("par::synchronize()");
  detail::thread_state& me = detail::this_thread();
  me.wait_for_own_work();
  detail::wait_for_callbacks_of(me.id);
  if (auto* const hand_back = detail::hand_back_borrows.load()) hand_back({.thread = me.id});
  detail::throw_failure_of_thread(me.id);
}

detail::backend& detail::backend_of(const device& of) { return *of.backend_; }

void detail::wait_for_all_streams(const device& on) noexcept try {
  backend_of(on).wait_for_all_streams();
} catch (const no_device&) {  // NOLINT(bugprone-empty-catch): after fork or shutdown, there is nothing to wait for
} catch (...) {
  log_unless_seen(std::current_exception());
}

stream::stream(const par::device& on) : queue_(detail::backend_of(on).lease_queue()) {}

stream::stream(detail::queue& existing) : queue_(existing.hold()) {}

device stream::device() const { return par::device(queue_->device()); }
void* stream::native() const { return queue_->native(); }

void stream::run_after(void* native_stream) const {
  detail::require_host_access("a stream's run_after()");
  queue_->run_after(native_stream);
  queue_->advance();
  detail::this_thread().note_use(*queue_);
}

void stream::run_before(void* native_stream) const {
  detail::require_host_access("a stream's run_before()");
  queue_->run_before(native_stream);
}

void stream::synchronize() const {
  detail::require_host_access("a stream's synchronize()");
  // The user may have queued work of their own through native().
  const detail::mark tail = queue_->advance();
  queue_->wait();
  detail::wait_for_callbacks_on(*queue_);
  // Under par::automatic() the work has gone to other queues.
  const auto users = queue_->that_chooses() != nullptr ? detail::borrow_users{.thread = detail::this_thread().id}
                                                       : detail::borrow_users{.on = queue_.get()};
  if (auto* const hand_back = detail::hand_back_borrows.load()) hand_back(users);
  detail::throw_failure_behind(tail);
}

void stream::queue_callback(std::shared_ptr<void> function, void (*call)(void*)) const {
  detail::require_host_access("a stream's add_callback()");
  detail::call_after(*queue_, [function = std::move(function), call] { call(function.get()); });
}

stream current_stream() { return stream(detail::this_thread().current_queue()); }

}  // namespace par
