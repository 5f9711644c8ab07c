#include "launch/launch.hpp"

#include "base/assertion.hpp"
#include "base/process.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "launch/growing_launch.hpp"
#include "launch/pipeline.hpp"
#include "launch/site.hpp"
#include "launch/stages.hpp"
#include "memory/allocation.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cstring>

namespace par::detail {
namespace {

std::string why_no_gpu(gpu_vendor vendor, const backend& instead) {
  const queue* const chosen = this_thread().chosen;
  const backend& wanted = chosen != nullptr ? chosen->device() : default_backend();
  if (wanted.has_shut_down) return "the program is exiting";
  const bool is_unnamed = wanted.facts.id == "auto" || (chosen == nullptr && !settings::read("PAR_DEVICE"));
  const bool by_default = &instead == &host_backend() && is_unnamed && gpus_of(vendor).devices.empty();
  return by_default ? gpus_of(vendor).why_not : text("the current device is ", instead.facts.id);
}

[[noreturn]] void refuse_device_lambda(const task& what, const backend& instead) {
  throw no_device(text("par: the loop at ", place_text(what.where),
                       " has a __device__ lambda, which only a GPU runs, but ",
                       why_no_gpu(what.body->toolchain->vendor, instead),
                       ". Write PAR_FN in place of __device__ to run on every device, or build for the CPU with "
                       "-DPAR_BACKEND=cpu"));
}

const signature& signature_of(const task& what, queue& on) {
  site_state& site = state_of(what);
  if (!site.has_signature.load(std::memory_order_acquire)) {
    signature found{};
    if (what.body->host_signature != nullptr) {
      found = what.body->host_signature(what.closure);
    } else {
      on.with_memory()->ask_signature(what, found);
    }
    const std::scoped_lock lock(bookkeeping());
    if (!site.has_signature) {
      site.parameters = found;
      site.has_signature.store(true, std::memory_order_release);
    }
  }
  return site.parameters;
}

void refuse_host_pointers(const task& what, device_queue& on) {
  what.body->closure.words(what.closure).pointers.for_each([&](std::size_t offset) {
    const void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), static_cast<const std::byte*>(what.closure) + offset, word_bytes);
    if (pointer == nullptr || on.can_reach(pointer)) return;
    throw error(text("par: the loop at ", place_text(what.where),
                     " holds a pointer to host memory, or a span of it, which ", on.device().facts.name,
                     " cannot follow. Pass the vector itself as an argument, or use "
                     "par::borrow(pointer, count). If the pointer is `this`, pass std::ref(*this) or capture [*this]"));
  });
}

void refuse_misaligned(binding& closure) {
  for (const use& each : closure.uses()) {
    if (each.aligned) continue;
    throw error(
        text("par: the loop at ", place_text(closure.what().where), " sees ", each.array->describe(),
             " as two element types, and one would be misaligned on a device; borrow it from an aligned start"));
  }
}

void note_crowding(index_t indices, binding& closure) {
  constexpr index_t least_crowd = index_t{1} << 16, most_bins = 4096;
  if (indices < least_crowd) return;
  const auto uses = closure.uses();
  const auto found = std::ranges::find_if(uses, [](const use& each) {
    return each.writes && each.end > each.begin && each.end - each.begin <= most_bins * each.element_size;
  });
  if (found != uses.end()) profile::note_crowded(*found->array, indices);
}

/// Whether the loop has the arrays of a product: one of its own shape, and a row of equal length for each index on each
/// axis.
bool has_shapes_of_product(const work& job, binding& closure) {
  constexpr index_t least_depth = 32;
  const auto uses = closure.uses();
  if (job.space.rank != 2 || uses.size() < 2) return false;
  const index_t height = job.space.axes[0].size(), width = job.space.axes[1].size();
  return height > 0 && std::ranges::any_of(uses, [&](const use& a) {
           const index_t depth = a.elements() / height;
           return depth >= least_depth && a.elements() == depth * height &&
                  std::ranges::any_of(
                      uses, [&](const use& out) { return &out != &a && out.writes && out.elements() == job.size; }) &&
                  std::ranges::any_of(uses, [&](const use& b) { return b.elements() == depth * width; });
         });
}

/// Gives a launch on a device the graph that its closure reaches. No other thread can change a graph or fetch from it
/// until the work is queued.
class graph_scope : immovable {
 public:
  graph_scope(binding& closure, device_queue* on) : closure_(closure) {
    if (on == nullptr || !closure.reaches_graph()) return;
    std::vector<allocation*> others;
    for (const use& each : closure.uses()) others.push_back(each.array);
    lock_ = std::unique_lock(graph_lock());
    graph_ = &graph_for({closure.roots(), closure.what().where, on->module_of(closure.what()), *on, others});
    closure.attach(*graph_);
  }
  ~graph_scope() {
    if (graph_ == nullptr) return;
    graph_->note_loop();
    closure_.detach_graph();
  }

 private:
  binding& closure_;
  std::unique_lock<std::recursive_mutex> lock_;
  object_graph* graph_ = nullptr;
};

/// The one place where the device is chosen.
queue& queue_for(const task& what, queue& wanted) {
  const bool is_for_gpu = what.body->toolchain != nullptr;
  queue& on = wanted.that_chooses() != nullptr && is_for_gpu ? wanted.definite() : wanted;
  if (can_run(what, on.device())) return on;
  if (what.body->host_signature == nullptr) refuse_device_lambda(what, on.device());
  return this_thread().own_queue(host_backend());
}

mark run_once(const work& job, queue& on, launch_frame& frame, const launch_notes& notes) {
  binding& closure = frame.closure;
  array_set& arrays = frame.arrays;
  profile::scope reported(job.what.where, on);
  if (profile::is_active() && job.traits.is_plain_loop) note_crowding(job.size, closure);
  if (profile::is_active() && job.traits.is_plain_loop && has_shapes_of_product(job, closure))
    profile::note_like_product(job.size);
  if (!closure.objects().empty() && !closure.objects().go_in_closure() && on.device().facts.gpu)
    profile::note_whole_object();
  if (!notes.reason.empty()) profile::note_reason(notes.reason);
  const auto timed = [&](const auto& run) {
    reported.start();
    if (notes.times != nullptr) notes.times->start = on.now();
    run();
    if (notes.times != nullptr) notes.times->end = on.now();
  };
  device_queue* const device = on.with_memory();
  const graph_scope graph(closure, device);
  job.is_checked_afterwards = closure.graph() != nullptr || !closure.objects().empty();
  if (const auto plan = device != nullptr ? plan_streaming(job, closure, on.device()) : std::nullopt) {
    pipeline pieces(*plan, *device);
    mark last;
    timed([&] { last = pieces.run(job, closure, arrays); });
    return last;
  }
  arrays.clear();
  arrays.add(closure);
  arrays.seal();
  const auto run = [&] {
    arrays.address(closure);
    timed([&] { on.run(job, closure); });
  };
  if (device != nullptr) {
    arrays.run_on(*device, job.what.where, run);
    if (job.result_sources != nullptr) *job.result_sources = arrays.sources();
  } else {
    arrays.open_on_host(job.what.where);
    run();
  }
  return {&on, on.next_sequence() - 1};
}

}  // namespace

bool can_run(const task& what, const backend& on) {
  if (!on.facts.gpu) return what.body->host_signature != nullptr;
  return what.body->needs_no_kernel ||
         (what.body->toolchain != nullptr && what.body->toolchain->vendor == *on.facts.gpu);
}

bool admit(const work& job, queue& on, binding& closure) {
  const signature& parameters = signature_of(job.what, on);
  closure.only_read(parameters.read_only);
  if (!job.check(parameters, on.device())) return false;
  check_scratch(job, on.device());
  if (on.device().facts.gpu && !closure.objects().has_usage()) {
    // A const object may have a mutable vector, and only the simulator would see a write to it.
    for (use& each : closure.uses()) each.writes |= each.is_const_member;
  }
  if (closure.wants_settling()) settle_promises(job.divide(on.device()), closure);
  if (device_queue* const device = on.with_memory()) {
    device->load(job);
    device->reserve_stack(job.what, stack_bytes(job.what, closure));
    refuse_host_pointers(job.what, *device);
    refuse_misaligned(closure);
  }
  return true;
}

queue* prepare(const work& job, queue& wanted, binding& closure) {
  queue& on = queue_for(job.what, wanted);
  device_queue* const device = job.what.body->probe_kernel != nullptr ? on.with_memory() : nullptr;
  closure.find(job.what, device != nullptr ? device->usage_of(job.what) : nullptr);
  return admit(job, on, closure) ? &on : nullptr;
}

mark run_admitted(const work& job, queue& on, launch_frame& frame, const launch_notes& notes) {
  if (!job.what.body->has_growth) return run_once(job, on, frame, notes);
  if (notes.times != nullptr) notes.times->start = on.now();
  const mark last = growing_launch(job, on, frame.closure).run([&](const work& piece) {
    return run_once(piece, on, frame, {nullptr, notes.reason});
  });
  if (notes.times != nullptr) notes.times->end = on.now();
  return last;
}

}  // namespace par::detail
