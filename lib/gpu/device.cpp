#include "gpu/device.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/stopwatch.hpp"
#include "gpu/graph_support.hpp"
#include "gpu/loop_test.hpp"
#include "gpu/segment_server.hpp"
#include "gpu/staging.hpp"
#include "gpu/stream_queue.hpp"
#include "memory/ledger.hpp"
#include "os/os.hpp"

#include <par/detail/device/box.hpp>
#include <par/detail/launch/body_probe.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string_view>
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

constexpr status driver_too_old = 35;

/// `card` is like "sm_86", and `built` like "750,900". Machine code serves only its own major version, and a later
/// card needs PTX. That cannot be seen here, but par's builds include it.
bool can_run_any(const std::string& card, const char* built) {
  const long own = 10 * std::strtol(card.c_str() + std::string_view("sm_").size(), nullptr, 10);
  std::istringstream list(built);
  for (long each = 0; list >> each; list.ignore()) {
    if (each <= own) return true;
  }
  return false;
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

std::size_t device::memory_free() {
  const scope active(*this);
  // Blocks that the pool keeps for reuse are free, too.
  if (pool_ != nullptr) check(api.trim_pool(pool_, 0), "releasing unused memory");
  std::size_t free = 0, total = 0;
  check(api.memory_info(&free, &total), "reading its free memory");
  return free;
}

void device::wait_for_all_streams() {
  const scope active(*this);
  // It would ruin a graph that par is capturing.
  const std::scoped_lock no_capture(side_mutex_);
  check(api.synchronize_device(), "waiting for another library's work");
}

kernel device::load(const task& what, const void* entry, int own_shared_bytes) {
  if (entry == nullptr) return {};
  const untimed_scope untimed;
  const std::scoped_lock no_growth(growth_mutex);
  kernel loaded;
  const status result = what.body->toolchain->load(entry, &loaded.function);
  if (result == driver_too_old) {
    throw no_device(
        text("par: the driver of ", facts.name, " is older than the toolkit that built this program; update it"));
  }
  if (result == unknown_function && facts.gpu == gpu_vendor::cuda &&
      can_run_any(facts.architecture, what.body->toolchain->architectures)) {
    throw error(text("par: nvcc made no kernel for the loop at ", place_text(what.where),
                     ". It loses one whose lambda uses a name that the lambda around it captured as [name = value]. "
                     "Make that a local variable, and capture it with [=]"));
  }
  if (is_unloadable_code(result)) {
    throw no_device(text("par: ", facts.name, " is ", facts.architecture, ", and the loop at ", place_text(what.where),
                         " was built for ", what.body->toolchain->architectures, ": ", api.explain(result),
                         ". Rebuild with this GPU in ",
                         facts.gpu == gpu_vendor::cuda ? "CMAKE_CUDA_ARCHITECTURES" : "CMAKE_HIP_ARCHITECTURES"));
  }
  check(result, "loading a kernel");
  check(api.describe(loaded.function, loaded.facts), "loading a kernel");
  // A large tile looks the same, and costs its threads one needless store.
  loaded.can_fail = loaded.facts.static_shared_bytes - own_shared_bytes >= shared_bytes_of_failing_loop;
  return what.body->stage_count > 0 ? with_large_shared_memory(loaded) : loaded;
}

index_t device::resident_blocks(const kernel& code, unsigned threads, std::size_t shared_bytes) {
  int each = 0;
  check(api.resident_blocks(&each, code.function, static_cast<int>(threads), shared_bytes), "sizing a grid");
  return index_t{each} * facts.multiprocessors;
}

kernel device::with_large_shared_memory(const kernel& code) {
  check(api.allow_dynamic_shared(code.function, dynamic_shared_room(code)), "loading a kernel");
  return code;
}

function_handle device::loop_test() {
  std::call_once(loading_loop_test_, [this] {
    module_handle code = nullptr;
    if (api.can_loop() && api.load_module(&code, loop_test_ptx) == success)
      api.find_function(code, "loop_test", loop_test_);
  });
  return loop_test_;
}

void device::require_whole_body(const task& what) {
  if (what.body->signature_kernel == nullptr || !what.body->toolchain->marks_ends) return;
  const kernel_facts probe = load(what, what.body->signature_kernel).facts;
  // A body that always fails has no end either.
  if (probe.local_bytes >= end_marker_bytes || probe.static_shared_bytes >= failure_marker_bytes) return;
  throw error(text("par: nvcc has made no working code for the body at ", place_text(what.where),
                   ". It does that, without a word, where a body needs the host's heap, as a local std::vector does. "
                   "Use a std::array, or par::scratch"));
}

template <class Answer>
Answer device::ask(const task& what, const void* entry) {
  const kernel question = load(what, entry);
  const untimed_scope untimed;
  const auto [lock, stream] = side_stream();
  const char* const doing = "examining a body";
  constexpr std::size_t room = std::max(sizeof(signature), sizeof(probe_answer));
  if (answer_ == nullptr) answer_ = allocate_host(room);
  if (answer_ == nullptr) fail(no_memory, doing);
  std::memset(answer_, 0, room);
  const void* never = nullptr;
  std::array<void*, 2> parameters{static_cast<void*>(&answer_), static_cast<void*>(&never)};
  check(api.launch(question.function, {}, stream, parameters.data()), doing);
  check(api.synchronize_stream(stream), doing);
  Answer result{};
  std::memcpy(static_cast<void*>(&result), answer_, sizeof result);
  return result;
}

signature device::ask_signature(const task& what) { return ask<signature>(what, what.body->signature_kernel); }

body_usage device::ask_usage(const task& what) {
  const auto answer = ask<probe_answer>(what, what.body->probe_kernel);
  body_usage usage{{}, answer.probed, true};
  if (answer.notes[probe_answer::body_ends] == 0) {
    // The compiler has moved the notes to where they never run, or the body always fails.
    usage.used.add(0, largest_rebuilt_closure);
    return usage;
  }
  usage.may_change_objects = answer.notes[probe_answer::object_changes] != 0;
  for (std::size_t word = 0; word < probe_answer::words; ++word) usage.used.add(word * word_bytes, answer.notes[word]);
  return usage;
}

std::byte* device::allocate(std::size_t bytes, stream_handle stream) {
  void* block = nullptr;
  status result = pool_ != nullptr ? api.allocate_from_pool(&block, bytes, pool_, stream) : api.allocate(&block, bytes);
  if (result == no_memory && pool_ != nullptr) {
    // The pool may hold free blocks that are the wrong size, or that other streams have yet to let go of.
    // A wait for the whole device would ruin any graph that a thread is capturing.
    for (queue* const each : all_queues()) {
      if (&each->device() != this) continue;
      check(api.synchronize_stream(static_cast<stream_handle>(each->native())), "releasing unused memory");
    }
    check(api.trim_pool(pool_, 0), "releasing unused memory");
    result = api.allocate_from_pool(&block, bytes, pool_, stream);
  }
  if (result == no_memory) return nullptr;
  check(result, "allocating memory");
  return static_cast<std::byte*>(block);
}

void device::free(std::byte* block, stream_handle stream) {
  if (pool_ != nullptr) return check(api.free_to_pool(block, stream), "freeing memory");
  check(api.synchronize_stream(stream), "freeing memory");
  check(api.free(block), "freeing memory");
}

growth_memory& device::growth() { return *(growth_ ? growth_ : growth_ = std::make_unique<growth_memory>(*this)); }

std::byte* device::allocate_for_body(std::size_t bytes) noexcept { return growth_->allocate(bytes); }

void device::free_from_body(std::span<std::byte* const> blocks) noexcept try {
  const scope active(*this);
  const std::scoped_lock no_growth(growth_mutex);
  growth_->free(blocks);
} catch (const error&) {  // NOLINT(bugprone-empty-catch): after a reset or a shutdown, the memory is gone already
}

std::byte* device::allocate_host(std::size_t bytes, unsigned flags) {
  void* block = nullptr;
  const status result = api.allocate_host(&block, bytes, driver::host_memory_mapped_everywhere | flags);
  if (result == no_memory) return nullptr;
  check(result, "pinning host memory");
  return static_cast<std::byte*>(block);
}

std::byte* device::allocate_unified(std::size_t bytes) {
  void* block = nullptr;
  const status result = api.allocate_managed(&block, bytes, driver::managed_for_every_stream);
  if (result == no_memory) return nullptr;
  check(result, "allocating managed memory");
  // Pages that the host holds are then read in place, and not through a fault. It is only advice.
  api.advise(block, bytes, driver::advise_accessed_by, ordinal);
  return static_cast<std::byte*>(block);
}

std::byte* device::share(std::byte* start, std::size_t bytes) {
  if (api.register_host(start, bytes, driver::host_memory_mapped_everywhere | api.registered_array_flags) != success)
    return nullptr;
  void* address = nullptr;
  if (api.address_on_device(&address, start, 0) == success) return static_cast<std::byte*>(address);
  unshare(start);
  return nullptr;
}

void device::unshare(std::byte* start) { check(api.unregister_host(start), "unpinning host memory"); }

bool device::can_reach(const void* address) {
  // A pointer may be one past the end.
  for (const void* const inside : {address, static_cast<const void*>(static_cast<const std::byte*>(address) - 1)}) {
    if (api.knows_address(inside) || (hardware.reads_pageable_memory && os::is_mapped(inside))) return true;
  }
  return false;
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
