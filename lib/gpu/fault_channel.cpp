#include "gpu/fault_channel.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"
#include "device/device_names.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "gpu/loop_test.hpp"

#include <cstddef>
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

std::string message_of(const fault_record& record, const std::string& place) {
  if (record.rank == rank_of_algorithm) return text(cause_of(record), "\n  in the algorithm at ", place);
  return cause_of(record) + (record.rank == rank_of_kernel
                                 ? kernel_position_text(record.thread, place)
                                 : loop_position_text(std::span(record.index).first(record.rank), place));
}

int entry_state(fault_entry& entry) {
  return std::atomic_ref(const_cast<int&>(entry.state)).load(std::memory_order_acquire);
}

}  // namespace

fault_channel::fault_channel(device& on, stream_handle stream) : device_(on), stream_(stream) {
  std::byte* const mapped = on.allocate_host(sizeof(fault_log));
  counters_ = reinterpret_cast<stream_counters*>(on.allocate(sizeof(stream_counters) + sizeof(loop_state), stream));
  on.check(mapped != nullptr && counters_ != nullptr ? success : no_memory, preparing);
  log_ = new (mapped) fault_log{};
  on.check(on.api.set_bytes(counters_, 0, sizeof(stream_counters), stream), preparing);
}

launch_tag fault_channel::tag(const std::source_location& where, std::uint64_t sequence) const {
  return {log_, counters_, where.file_name(), sequence, where.line(), this_thread().id};
}

void fault_channel::begin_replay(std::uint64_t sequence) const {
  // The driver has taken its copy of ordinary memory by the time that it returns.
  const stream_counters fresh{0, sequence, 0, 0, 0};
  device_.check(device_.api.copy(counters_, &fresh, offsetof(stream_counters, failures), stream_), "starting a replay");
}

void fault_channel::collect(queue& owner) {
  if (entry_state(next_entry()) == fault_entry::vacant) return;
  const std::scoped_lock lock(collecting_);
  for (; entry_state(next_entry()) != fault_entry::vacant; ++collected_) {
    fault_entry& entry = next_entry();
    const std::string place = text(entry.file, ':', entry.line);
    std::string message = text("par: a check failed in the loop at ", place,
                               ". So many loops failed at once that only the first have their details");
    if (entry.state == fault_entry::with_record) {
      fault_record& record = log_->records[collected_ % fault_log::record_count];
      message = message_of(record, place);
      record.entry = nullptr;
    }
    log_failure({&owner, entry.sequence}, {entry.thread, entry.file, entry.line},
                std::make_exception_ptr(kernel_error(message)));
    // Another thread that finds the entry vacant takes its failure to be logged.
    std::atomic_ref(const_cast<int&>(entry.state)).store(fault_entry::vacant, std::memory_order_release);
  }
}

}  // namespace par::detail::gpu
