#include "gpu/planned_work.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"
#include "base/tuning_cache.hpp"
#include "gpu/event_stamp.hpp"
#include "launch/site.hpp"

#include <par/detail/base/once.hpp>

#include <algorithm>
#include <bit>
#include <map>

namespace par::detail::gpu {

struct tuned_work::site final : gpu_site {
  std::vector<kernel> kernels;
  /// Guards the tuners.
  std::mutex mutex;
  std::map<std::uint64_t, tuner> tuners;
};

tuned_work::site& tuned_work::site_on(device& on) const {
  site_state& state = state_of(what);
  std::atomic<gpu_site*>& known = state.gpus.at(on.slot);
  if (gpu_site* const ready = known.load(std::memory_order_acquire)) return static_cast<site&>(*ready);
  const device::scope active(on);
  const std::scoped_lock lock(state.mutex);
  if (known == nullptr) {
    on.require_whole_body(what);
    auto fresh = std::make_unique<site>();
    fresh->kernels = load_kernels(on);
    if (what.body->object_kernel != nullptr) fresh->kernels.push_back(on.load(what, what.body->object_kernel));
    known = fresh.release();
  }
  return static_cast<site&>(*known);
}

std::span<const kernel> tuned_work::kernels_on(device& on) const { return site_on(on).kernels; }

std::vector<kernel> tuned_work::load_kernels(device& on) const {
  std::vector<kernel> kernels;
  for (const void* const entry : entries_) kernels.push_back(on.load(what, entry));
  return kernels;
}

tuner& tuned_work::tuner_for(site& body, attempt& launch) const {
  // One functor can serve many lines.
  std::uint64_t key = std::uint64_t{what.where.line()} << 2 | static_cast<std::uint64_t>(launch.shown());
  for (const range& along : std::span(space.axes).first(space.rank)) {
    key = key << 6 | static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(along.size())));
    key = key << 1 | (along.step() == 1 ? 1U : 0U);
  }
  key = key << 8 | variant(launch);
  const auto known = body.tuners.find(key);
  if (known != body.tuners.end()) return known->second;
  std::vector<stored_plan> plans;
  for (const stored_plan& each : stored_candidates(launch)) {
    if (std::ranges::count(plans, each) == 0) plans.push_back(each);
  }
  if (!once([] { return settings::read_flag("PAR_TUNE", true); })) plans.resize(1);
  const std::string cache_key =
      text(loop_key(what.where, what.body->closure.size), " on ", launch.on.device.facts.name, ' ', key);
  return body.tuners.try_emplace(key, plans, tuning_cache::of_program(), cache_key, rules(launch)).first->second;
}

void tuned_work::run_tuned(attempt& launch, const std::function<void(const stored_plan&)>& run) const {
  launcher& on = launch.on;
  site& body = site_on(on.device);
  std::unique_lock lock(body.mutex);
  tuner& plans = tuner_for(body, launch);
  if (const auto trial = on.capturing ? std::nullopt : plans.wanted_trial()) {
    auto start = std::make_unique<event_stamp>(on.device, on.stream);
    run(plans.plan_at(*trial));
    return plans.start_trial(*trial, size, std::move(start), std::make_unique<event_stamp>(on.device, on.stream));
  }
  const stored_plan best = plans.best();
  if (plans.has_stopped()) note_first_plan_stays();
  lock.unlock();
  run(best);
}

std::optional<std::uint64_t> tuned_work::settled_plan(attempt& launch) const {
  site& body = site_on(launch.on.device);
  const std::scoped_lock lock(body.mutex);
  tuner& plans = tuner_for(body, launch);
  if (plans.wanted_trial() || plans.may_stop() || plans.has_stopped()) return {};
  return reinterpret_cast<std::uintptr_t>(&plans.best());
}

}  // namespace par::detail::gpu
