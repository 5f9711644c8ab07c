#include "gpu/tuner.hpp"

#include <algorithm>
#include <limits>

namespace par::detail::gpu {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();
/// Below this, a timing is mostly the launch itself, so it takes more rounds to trust.
constexpr double short_launch_seconds = 50e-6;

/// After these, timing costs next to nothing, and mends a choice that was made on a busy device.
constexpr int launches_on_trust = 2000;

}  // namespace

std::vector<double> tuner::entry_of(const stored_plan& form) { return {form.begin(), form.end()}; }

tuner::tuner(const std::vector<stored_plan>& plans, tuning_cache& cache, std::string key, tuning_rules rules)
    : rules_(rules), shortest_launch_(unknown), cache_(&cache), key_(std::move(key)), settled_(plans.size() == 1) {
  candidates_.reserve(plans.size());
  for (const stored_plan& form : plans) candidates_.push_back({form, unknown});
  if (settled_) return;
  const auto chosen = std::ranges::find(plans, cache.find(key_, entry_of({}).size()), entry_of);
  if (chosen == plans.end()) return;
  best_ = static_cast<std::size_t>(chosen - plans.begin());
  trusted_launches_ = launches_on_trust;
}

std::optional<std::size_t> tuner::wanted_trial() {
  if (settled_) return {};
  if (trusted_launches_ > 0) {
    --trusted_launches_;
    return {};
  }
  take_timings();
  if (rules_.stops_if_short && shortest_launch_ < short_launch_seconds) {
    best_ = 0, settled_ = true;
    running_.clear();
    return {};
  }
  const auto skip_dropped = [&] {
    while (next_ < candidates_.size() && candidates_[next_].dropped) ++next_;
  };
  skip_dropped();
  if (rounds_done_ == 0 && next_ > 0 && next_ < candidates_.size() && next_ + rules_.risky >= candidates_.size()) {
    if (!running_.empty()) return {};
    if (candidates_[next_ - 1].seconds_each > 1.25 * candidates_[best_].seconds_each) next_ = candidates_.size();
  }
  if (next_ == candidates_.size() && running_.empty()) {
    end_round();
    skip_dropped();
  }
  if (settled_ || next_ == candidates_.size()) return {};
  return next_;
}

void tuner::start_trial(std::size_t number, index_t indices, std::unique_ptr<stamp> start, std::unique_ptr<stamp> end) {
  running_.push_back({number, indices, std::move(start), std::move(end)});
  next_ = number + 1;
}

void tuner::take_timings() {
  for (; !running_.empty() && running_.front().end->is_reached(); running_.pop_front()) {
    const trial& done = running_.front();
    const double seconds = done.end->seconds_since(*done.start);
    double& each = candidates_[done.number].seconds_each;
    each = std::min(each, seconds / static_cast<double>(done.indices));
    shortest_launch_ = std::min(shortest_launch_, seconds);
    if (each < candidates_[best_].seconds_each) best_ = done.number;
  }
}

void tuner::end_round() {
  const bool is_short = shortest_launch_ < short_launch_seconds;
  ++rounds_done_;
  next_ = 0;
  const double margin = (rounds_done_ == 1 ? 1.1 : 1.03) * (is_short ? 1.2 : 1.0);
  for (candidate& each : candidates_) {
    // The very first launch also paid for cold caches and fresh pages.
    const bool was_cold = rounds_done_ == 1 && &each == &candidates_.front();
    each.dropped = !was_cold && each.seconds_each > margin * candidates_[best_].seconds_each;
  }
  settled_ = rounds_done_ >= (is_short ? 6 : 3) || std::ranges::count(candidates_, false, &candidate::dropped) == 1;
  if (settled_) cache_->write(key_, entry_of(best()));
}

}  // namespace par::detail::gpu
