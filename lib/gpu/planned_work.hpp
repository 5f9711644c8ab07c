// Work that a GPU runs as kernels of par's own. It offers plans, and this one launcher loads, tunes and starts them.
#pragma once

#include "gpu/attempt.hpp"
#include "gpu/tuner.hpp"
#include "profile/profile.hpp"

#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace par::detail::gpu {

/// The part of planned_work that does not depend on the type of its plans.
class tuned_work : public work {
 public:
  /// `entries` are the kernels' host addresses. A plan names a kernel by its position there.
  explicit tuned_work(const task& body, const index_space& indices = {}, std::span<const void* const> entries = {})
      : work(body, indices), entries_(entries) {}

  void load_on_gpu(device& on) const final { kernels_on(on); }

 protected:
  /// Loads them on first use.
  std::span<const kernel> kernels_on(device& on) const;
  /// Once for each body and GPU, in a device::scope. A null entry gives a null function.
  virtual std::vector<kernel> load_kernels(device& on) const;
  /// A number below 256 for whatever tells launches apart, besides their line, proof and sizes.
  virtual unsigned variant(attempt& /*launch*/) const { return 0; }
  virtual std::vector<stored_plan> stored_candidates(attempt& launch) const = 0;
  virtual tuning_rules rules(attempt& /*launch*/) const { return {}; }
  /// Under `stops_if_short`, the tuner has kept the first plan.
  virtual void note_first_plan_stays() const {}

  /// Calls `run` with the best plan so far, or with one that the tuner wants to time.
  void run_tuned(attempt& launch, const std::function<void(const stored_plan&)>& run) const;
  /// As work::gpu_plan.
  std::optional<std::uint64_t> settled_plan(attempt& launch) const;

 private:
  struct site;
  site& site_on(device& on) const;
  tuner& tuner_for(site& body, attempt& launch) const;

  std::span<const void* const> entries_;
};

/// The plan of work that has nothing to choose but a kernel.
struct kernel_choice {
  int kernel = 0;
};

/// `Plan` has the named fields by which one kind of work is tuned.
template <class Plan = kernel_choice>
class planned_work : public tuned_work {
  static_assert(std::has_unique_object_representations_v<Plan> && sizeof(Plan) <= sizeof(stored_plan));

 public:
  using tuned_work::tuned_work;

  void run_on_gpu(launcher& on, binding& closure) const final {
    attempt launch(*this, on, closure, kernels_on(on.device));
    if (const auto only = only_plan(launch)) return run(*only, launch);
    run_tuned(launch, [this, &launch](const stored_plan& stored) {
      Plan chosen;
      std::memcpy(static_cast<void*>(&chosen), stored.data(), sizeof chosen);
      run(chosen, launch);
    });
  }

  std::optional<std::uint64_t> gpu_plan(launcher& on, binding& closure) const override {
    attempt launch(*this, on, closure, kernels_on(on.device));
    return only_plan(launch) ? 0 : settled_plan(launch);
  }

 protected:
  /// Nothing if the candidates are to be timed.
  virtual std::optional<Plan> only_plan(attempt& /*launch*/) const { return Plan{}; }
  /// The likeliest winner first; repeats are dropped. They serve every launch from that line with the same proof and
  /// variant, sizes to a power of two, and steps of 1 on the same axes.
  virtual std::vector<Plan> candidates(attempt& /*launch*/) const { return {}; }
  /// Works out the geometry, and starts the kernels.
  virtual void follow(const Plan& chosen, attempt& launch) const = 0;
  /// For the profile.
  virtual std::string name_of(const Plan& chosen, device& on) const = 0;

 private:
  void run(const Plan& chosen, attempt& launch) const {
    launch.store_images();
    follow(chosen, launch);
    launch.check_images();
    if (profile::is_active()) profile::note_shape(name_of(chosen, launch.on.device));
  }

  std::vector<stored_plan> stored_candidates(attempt& launch) const final {
    std::vector<stored_plan> all;
    for (const Plan& each : candidates(launch)) std::memcpy(all.emplace_back().data(), &each, sizeof each);
    return all;
  }
};

}  // namespace par::detail::gpu
