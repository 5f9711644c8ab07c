#include "gpu/planned_work.hpp"

#include "base/notebook.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "gpu/event_stamp.hpp"
#include "gpu/stream_queue.hpp"
#include "launch/overlap.hpp"
#include "launch/site.hpp"
#include "profile/profile.hpp"

#include <par/detail/base/once.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>

namespace par::detail::gpu {

constinit thread_local proof last_proof_used = proof::none;

const std::byte* attempt::bound() { return bound_ != nullptr ? bound_ : bound_ = bind_for_gpu(closure); }

proof attempt::shown() {
  if (shown_) return *shown_;
  const std::size_t size = closure.what().body->closure.size;
  const bool is_switched_off = once([] { return settings::read("PAR_SHAPE") == "plain"; });
  if (size > largest_rebuilt_closure || is_switched_off || !handles_are_independent(closure) ||
      may_hold_pointer(closure, bound(), [this](const void* address) { return on.device.can_reach(address); })) {
    return *(shown_ = proof::none);
  }
  // A wide kernel is promised that none of its words has this value, whether or not that word is a handle's.
  for (std::size_t byte = 0; byte < size; byte += word_bytes) {
    if (std::memcmp(bound() + byte, &irregular, word_bytes) == 0) return *(shown_ = proof::independent);
  }
  return *(shown_ = proof::regular);
}

index_t attempt::largest_array() const {
  std::size_t most = 0;
  for (const use& each : closure.uses()) most = std::max(most, (each.end - each.begin) / each.element_size);
  return static_cast<index_t>(most);
}

bool attempt::is_usable(int number, int harmless_bytes) const {
  const kernel& code = kernels[number];
  return code.function != nullptr && code.facts.local_bytes <= kernels[0].facts.local_bytes + harmless_bytes;
}

void attempt::start(int number, launch_geometry geometry, gpu_box& box, proof needs,
                    std::initializer_list<const void*> others) {
  box.can_fail = kernels[number].can_fail || has_unmarked_check;
  box.tag = on.tag(closure.what().where, box.can_fail);
  geometry.overlapping &= kernels[number].facts.can_overlap && (on.capturing || on.owner.may_overlap_next_launch());
  constexpr std::size_t most_leading = 8;
  std::array<const void*, most_leading + largest_rebuilt_closure / word_bytes> parameters;
  parameters[0] = &box;
  auto* next = std::ranges::copy(others, &parameters[1]).out;
  const std::size_t size = needs != proof::none ? closure.what().body->closure.size : 1;
  for (std::size_t byte = 0; byte < size; byte += word_bytes) *next++ = bound() + byte;
  last_proof_used = needs;
  start(number, geometry, const_cast<void**>(parameters.data()));
}

void attempt::start(int number, const launch_geometry& geometry, void** parameters) const {
  try {
    on.device.check(on.device.api.launch(kernels[number].function, geometry, on.stream, parameters),
                    "launching a kernel");
  } catch (...) {
    rethrow_while(text("starting the loop at ", place_text(closure.what().where)));
  }
  on.device.note_launch(closure.what().where);
}

index_t attempt::resident_blocks(int number, unsigned threads, std::size_t shared_bytes) const {
  int each = 0;
  on.device.check(
      on.device.api.resident_blocks(&each, kernels[number].function, static_cast<int>(threads), shared_bytes),
      "sizing a grid");
  return index_t{std::max(each, 1)} * on.device.facts.multiprocessors;
}

std::byte* attempt::reserve(std::size_t bytes) const { return on.owner.room.reserve(on, bytes, closure.what().where); }

void attempt::restore_zeros() const {
  on.device.check(on.device.api.set_bytes(reserve(0), 0, workspace::zeroed_bytes, on.stream), "zeroing a counter");
}

struct planned_work::site final : gpu_site {
  std::vector<kernel> kernels;
  /// Guards the tuners.
  std::mutex mutex;
  std::map<std::uint64_t, tuner> tuners;
};

planned_work::site& planned_work::site_on(device& on) const {
  site_state& state = state_of(what);
  std::atomic<gpu_site*>& known = state.gpus.at(on.slot);
  if (gpu_site* const ready = known.load(std::memory_order_acquire)) return static_cast<site&>(*ready);
  const device::scope active(on);
  const std::scoped_lock lock(state.mutex);
  if (known == nullptr) {
    on.require_whole_body(what);
    auto fresh = std::make_unique<site>();
    fresh->kernels = load_kernels(on);
    known = fresh.release();
  }
  return static_cast<site&>(*known);
}

std::span<const kernel> planned_work::kernels_on(device& on) const { return site_on(on).kernels; }

std::vector<kernel> planned_work::load_each(device& on, std::span<const void* const> entries) const {
  std::vector<kernel> kernels;
  for (const void* const entry : entries) kernels.push_back(on.load(what, entry));
  return kernels;
}

tuner& planned_work::tuner_for(site& body, attempt& launch) const {
  // One functor can serve many lines.
  std::uint64_t key = std::uint64_t{what.where.line()} << 2 | static_cast<std::uint64_t>(launch.shown());
  for (const range& along : std::span(space.axes).first(space.rank)) {
    key = key << 6 | static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(along.size())));
    key = key << 1 | (along.step() == 1 ? 1U : 0U);
  }
  key = key << 8 | variant(launch);
  const auto known = body.tuners.find(key);
  if (known != body.tuners.end()) return known->second;
  std::vector<plan> plans = candidates(launch);
  if (!once([] { return settings::read_flag("PAR_TUNE", true); })) plans.resize(1);
  const std::string heading =
      text(loop_heading(what.where, what.body->closure.size), " on ", launch.on.device.facts.name, ' ', key);
  return body.tuners.try_emplace(key, plans, notebook::of_program(), heading).first->second;
}

void planned_work::run_on_gpu(launcher& on, binding& closure) const {
  site& body = site_on(on.device);
  attempt launch(on, closure, body.kernels);
  const auto run = [&](const plan& chosen) {
    follow(chosen, launch);
    if (profile::is_active()) profile::note_shape(name_of(chosen, on.device));
  };
  if (const auto only = only_plan(launch)) return run(*only);

  std::unique_lock lock(body.mutex);
  tuner& plans = tuner_for(body, launch);
  if (const auto trial = on.capturing ? std::nullopt : plans.wanted_trial()) {
    auto start = std::make_unique<event_stamp>(on.device, on.stream);
    run(plans.plan_at(*trial));
    return plans.start_trial(*trial, size, std::move(start), std::make_unique<event_stamp>(on.device, on.stream));
  }
  const plan best = plans.best();
  lock.unlock();
  run(best);
}

std::optional<std::uint64_t> planned_work::gpu_plan(launcher& on, binding& closure) const {
  site& body = site_on(on.device);
  attempt launch(on, closure, body.kernels);
  if (only_plan(launch)) return 0;
  const std::scoped_lock lock(body.mutex);
  tuner& plans = tuner_for(body, launch);
  if (plans.wanted_trial()) return {};
  return reinterpret_cast<std::uintptr_t>(&plans.best());
}

}  // namespace par::detail::gpu
