#include "gpu/device.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "gpu/graph_support.hpp"
#include "gpu/segment_server.hpp"
#include "gpu/staging.hpp"
#include "gpu/stream_queue.hpp"
#include "memory/ledger.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace par::detail::gpu {
namespace {

constinit std::atomic<bool> driver_has_started{false}, in_forked_child{false};
[[maybe_unused]] const bool driver_watches_fork =
    watch_fork(nullptr, nullptr, [] { in_forked_child = driver_has_started.load(); });

/// An illegal address, a timeout, a trap and their like. The driver then fails every call until the process ends.
bool ruins_the_device(status result) {
  constexpr std::array codes{214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
  return std::ranges::find(codes, result) != codes.end();
}

/// Static destructors may still read this much, at the price of copying it out when the program ends.
constexpr std::size_t rescued_bytes = std::size_t{256} << 20;

struct started_devices {
  std::vector<device*> all;
};

void shut_down_devices() {
  std::unique_lock lock(bookkeeping());
  const std::vector<device*> devices = std::exchange(immortal<started_devices>().all, {});
  lock.unlock();
  for (device* const each : devices) {
    try {
      ledger::of(*each).rescue(rescued_bytes);
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): whoever reads an array that is lost hears of it then
    }
    each->has_shut_down = true;
  }
}

}  // namespace

device::device(driver& vendor, int ordinal, int slot, const hardware_facts& about)
    : backend(about.general),
      api(vendor),
      ordinal(ordinal),
      slot(slot),
      hardware(about),
      graphs_(std::make_unique<graph_support>(*this)) {}

device::~device() = default;

void device::note_driver_start() { driver_has_started = true; }

bool device::was_reset() const {
  if (in_forked_child.load(std::memory_order_relaxed)) return false;
  const std::uint64_t now = api.context_identity(context_);
  return now != 0 && now != identity_;
}

device::scope::scope(device& target) : device_(target) {
  if (in_forked_child.load(std::memory_order_relaxed)) {
    throw no_device(text("par: ", target.facts.name,
                         " cannot be used after fork, because the parent had already started "
                         "its driver. Fork before the first loop, or exec after it; or flush() the arrays before the "
                         "fork and use par::cpu() in the child"));
  }
  if (target.has_shut_down.load(std::memory_order_relaxed)) {
    throw no_device(text("par: the driver of ", target.facts.name,
                         " has shut down, because the program is exiting, and only ", bytes_text(rescued_bytes),
                         " of arrays were kept. Use or flush() this one before main returns"));
  }
  if (!target.started_.load(std::memory_order_acquire)) target.start();
  // One question to the driver shows, nearly always, both that the context is alive and that it is current.
  outer_ = target.context_;
  if (target.identity_ != 0 && target.api.context_identity(nullptr) == target.identity_) return;
  if (target.was_reset()) {
    throw no_device(text("par: the program has reset ", target.facts.name,
                         ", which destroyed par's arrays and streams ",
                         "there. Read the results before cudaDeviceReset(), and call it last, or not at all"));
  }
  outer_ = target.api.make_current(target.context_);
}

device::scope::~scope() {
  if (outer_ != device_.context_) device_.api.make_current(outer_);
}

void device::start() {
  const std::scoped_lock lock(starting_);
  if (started_) return;
  if (const status result = api.open_context(ordinal, context_)) {
    throw no_device(text("par: ", facts.name, " did not start: ", api.explain(result),
                         ". Another program may have filled or locked it; PAR_DEVICE chooses another device"));
  }
  void* const outer = api.make_current(context_);
  identity_ = api.context_identity(context_);
  if (hardware.has_pools && api.create_pool(ordinal, pool_) != success) pool_ = nullptr;
  api.make_current(outer);
  staging_ = std::make_unique<staging>(*this);
  {
    const std::scoped_lock list(bookkeeping());
    immortal<started_devices>().all.push_back(this);
  }
  // Exit handlers run in reverse order: the queues finish, then this runs, and then the driver's own.
  std::atexit(shut_down_devices);
  watch_exit();
  has_started_gpu = true;
  started_.store(true, std::memory_order_release);
}

void device::fail(status result, const char* doing) {
  const std::string cause = api.explain(result);
  if (result == no_memory) throw out_of_memory(text("par: ", facts.name, " ran out of memory while ", doing));
  if (!ruins_the_device(result)) throw error(text("par: ", facts.name, " failed while ", doing, ": ", cause));

  constexpr status launch_timeout = 702;
  const char* const cure =
      result == launch_timeout
          ? "This GPU drives a display, whose watchdog ends any launch that runs for a few seconds. Cut a long region, "
            "queue of jobs or loop into several calls, or use a GPU with no display"
          : "A deep recursion needs par::stack(bytes), and a body cannot follow a plain pointer or a std::shared_ptr "
            "to the host. To find the cause, run a CPU build with PAR_DEVICE=sim, or build with -DPAR_CHECKED=ON";
  const auto first = std::make_exception_ptr(
      kernel_error(text("par: ", facts.name, " faulted: ", cause, "\n  in the loop at ", place_text(last_launch_),
                        ", or in one queued before it. The process must restart to use this device again. ", cure)));
  std::unique_lock lock(bookkeeping());
  if (!fatal_error_) fatal_error_ = first;
  const std::exception_ptr kept = fatal_error_;
  lock.unlock();
  note_thrown(kept);
  std::rethrow_exception(kept);
}

void device::wait_for_all_streams() {
  const scope active(*this);
  // It would ruin a graph that par is capturing.
  const std::scoped_lock no_capture(side_mutex_);
  check(api.synchronize_device(), "waiting for another library's work");
}

std::pair<std::unique_lock<std::mutex>, stream_handle> device::side_stream() {
  std::unique_lock lock(side_mutex_);
  if (side_stream_ == nullptr)
    check(api.create_stream(&side_stream_, driver::stream_apart_from_default), "making a stream");
  return {std::move(lock), side_stream_};
}

event_handle device::take_timing_event() {
  event_handle event = nullptr;
  {
    const std::scoped_lock lock(bookkeeping());
    if (!spare_events_.empty()) {
      event = spare_events_.back();
      spare_events_.pop_back();
    }
  }
  if (event == nullptr) check(api.create_event(&event, 0), "making an event");
  return event;
}

void device::give_back(event_handle timing_event) {
  const std::scoped_lock lock(bookkeeping());
  spare_events_.push_back(timing_event);
}

std::unique_ptr<queue> device::make_queue() { return std::make_unique<stream_queue>(*this); }

}  // namespace par::detail::gpu
