#include "gpu/stream_queue.hpp"

#include "gpu/event_stamp.hpp"
#include "gpu/launcher.hpp"
#include "gpu/replay.hpp"
#include "launch/growing_launch.hpp"
#include "launch/site.hpp"
#include "launch/work.hpp"

#include <climits>

namespace par::detail::gpu {

stream_queue::stream_queue(gpu::device& on) : device_queue(on), device_(on) {
  const gpu::device::scope current(on);
  // It stays in step with the default stream, so a library call that names no stream sees par's results. That is the
  // legacy one: a thread's own default stream is like any other.
  on.check(on.api.create_stream(&stream_, 0), "making a stream");
  on.check(on.api.create_event(&leader_event_, driver::event_without_timing), "making a stream");
  faults_ = std::make_unique<fault_channel>(on, stream_);
}

void stream_queue::run(const work& job, binding& closure) {
  const gpu::device::scope current(device_);
  launcher direct(*this, stream_);
  const std::scoped_lock lock(room.lock);
  if (closure.growing != nullptr) {
    std::byte* const room = tables.reserve(direct, growth_memory::most_lists * sizeof(list_segments), job.what.where);
    auto* table = reinterpret_cast<list_segments*>(room + workspace::zeroed_bytes);
    for (segment_store& each : closure.growing->stores) direct.server.add(each, table++);
  }
  job.run_on_gpu(direct, closure);
  direct.server.serve();
  if (closure.graph() != nullptr) device_.graphs().check(direct, job.what, closure.graph()->checked());
  room.trim(*this);
  scratch.trim(*this);
}

std::unique_ptr<stamp> stream_queue::now() {
  const gpu::device::scope current(device_);
  return std::make_unique<event_stamp>(device_, stream_);
}

void stream_queue::run_after(void* native_stream) { order_streams(static_cast<stream_handle>(native_stream), stream_); }
void stream_queue::run_before(void* native_stream) {
  order_streams(stream_, static_cast<stream_handle>(native_stream));
}

void stream_queue::order_streams(stream_handle first, stream_handle second) {
  if (first == second) return;
  const gpu::device::scope current(device_);
  const event_handle reached = device_.take_timing_event();
  status result = device_.api.record_event(reached, first);
  if (result == success) result = device_.api.wait_for_event(second, reached, 0);
  device_.give_back(reached);
  device_.check(result, "ordering a native stream");
}

void stream_queue::collect_failures() {
  if (!device_.has_shut_down && !device_.was_reset()) faults_->collect(*this);
}

void stream_queue::prepare_for_failure() {
  faults_->collect(*this);
  note_fallible();
}

std::byte* stream_queue::allocate(std::size_t bytes, region where) {
  const gpu::device::scope current(device_);
  if (where == region::unified) return device_.allocate_unified(bytes);
  return where == region::device ? device_.allocate(bytes, stream_)
                                 : device_.allocate_host(bytes, device_.api.host_array_flags);
}

void stream_queue::free(std::byte* block, std::size_t /*bytes*/, region where) {
  const gpu::device::scope current(device_);
  if (where == region::device) return device_.free(block, stream_);
  drain();
  device_.check(where == region::unified ? device_.api.free(block) : device_.api.free_host(block), "freeing memory");
}

void stream_queue::migrate(std::byte* block, std::size_t bytes, direction way) {
  if (device_.has_shut_down) return;
  const gpu::device::scope current(device_);
  device_.api.prefetch(block, bytes, way == direction::to_device ? device_.ordinal : driver::ordinal_of_host, stream_);
}

void stream_queue::zero(std::byte* to, std::size_t bytes) {
  const gpu::device::scope current(device_);
  device_.check(device_.api.set_bytes(to, 0, bytes, stream_), "zeroing an array");
}

void stream_queue::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  const gpu::device::scope current(device_);
  device_.check(device_.api.copy(to, from, bytes, stream_), "copying an array");
}

void stream_queue::transfer(std::byte* to, const std::byte* from, const row_layout& rows, direction way) {
  const bool is_one_call = rows.has_gaps() && rows.pitch <= INT_MAX && rows.count <= INT_MAX;
  if (!is_one_call) return device_queue::transfer(to, from, rows, way);
  const gpu::device::scope current(device_);
  device_.check(device_.api.copy_rows(to, from, rows, stream_), "copying rows");
  drain();
}

void stream_queue::load(const work& job) { job.load_on_gpu(device_); }

const body_usage* stream_queue::usage_of(const task& what) {
  std::atomic<const body_usage*>& slot = state_of(what).usages.at(device_.slot);
  const body_usage* known = slot.load(std::memory_order_acquire);
  if (known != nullptr) return known;
  auto fresh = std::make_unique<const body_usage>(active()->ask_usage(what));
  return slot.compare_exchange_strong(known, fresh.get()) ? fresh.release() : known;
}

void stream_queue::repeat(std::span<const replay_step> steps, index_t times, std::unique_ptr<replay_cache>& cache) {
  const gpu::device::scope current(device_);
  const std::scoped_lock lock(room.lock);
  replay(*this, steps, times, cache);
}

index_t stream_queue::repeat_until(std::span<const replay_step> steps, index_t most, const std::byte* flag,
                                   std::uint64_t bits, std::unique_ptr<replay_cache>& cache) {
  const gpu::device::scope current(device_);
  const std::scoped_lock lock(room.lock);
  return replay_until(*this, steps, most, flag, bits, cache);
}

void stream_queue::drain() {
  const gpu::device::scope current(device_);
  device_.check(device_.api.synchronize_stream(stream_), "running its loops");
}

void stream_queue::follow(queue& other) {
  const gpu::device::scope current(device_);
  device_.check(device_.api.record_event(leader_event_, static_cast<stream_queue&>(other).stream_),
                "ordering two streams");
  device_.check(device_.api.wait_for_event(stream_, leader_event_, 0), "ordering two streams");
}

}  // namespace par::detail::gpu
