#include "gpu/fault_channel.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"
#include "device/device_names.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "gpu/loop_test.hpp"

#include <algorithm>
#include <atomic>
#include <new>

namespace par::detail::gpu {
namespace {

constexpr const char* preparing = "preparing a stream";

std::string cause_of(const fault_record& record) {
  const bounds_fault& bounds = record.bounds;
  if (bounds.rank == 0) return assertion_text(record.condition, record.text, record.file, record.line);
  return bounds_text(bounds.in_shared_memory ? shared_memory_noun : array_noun(name_at_device_address(bounds.array)),
                     std::span(bounds.extent).first(bounds.rank), bounds.axis, bounds.index);
}

std::string message_of(const fault_record& record) {
  const std::string place = text(record.launch.file, ':', record.launch.line);
  if (record.rank == rank_of_algorithm) return text(cause_of(record), "\n  in the algorithm at ", place);
  return cause_of(record) + (record.rank == rank_of_kernel
                                 ? kernel_position_text(record.thread, place)
                                 : loop_position_text(std::span(record.index).first(record.rank), place));
}

}  // namespace

fault_channel::fault_channel(device& on, stream_handle stream) : device_(on), stream_(stream) {
  std::byte* const mapped = on.allocate_host(sizeof(fault_record));
  claimed_ = reinterpret_cast<unsigned*>(on.allocate(launch_tag::device_bytes + sizeof(loop_state), stream));
  on.check(mapped != nullptr && claimed_ != nullptr ? success : no_memory, preparing);
  record_ = new (mapped) fault_record{};
  on.check(on.api.set_bytes(claimed_, 0, launch_tag::device_bytes, stream), preparing);
}

launch_tag fault_channel::tag(const std::source_location& where, std::uint64_t sequence) const {
  return {record_, claimed_, where.file_name(), sequence, where.line(), this_thread().id};
}

void fault_channel::collect(queue& owner, std::uint64_t unfinished) {
  const device::scope active(device_);
  const std::scoped_lock lock(collecting_);
  if (std::atomic_ref(const_cast<int&>(record_->complete)).load(std::memory_order_acquire) == 0) return;
  // A graph's tags are those of its first launch, so they may be too early.
  const mark at{&owner, std::max(record_->launch.sequence, unfinished)};
  log_failure(at, record_->launch.thread, std::make_exception_ptr(kernel_error(message_of(*record_))));
  record_->complete = 0;
  device_.check(device_.api.set_bytes(claimed_, 0, launch_tag::device_bytes, stream_), preparing);
}

}  // namespace par::detail::gpu
