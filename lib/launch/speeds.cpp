#include "launch/speeds.hpp"

#include "base/tuning_cache.hpp"

#include <algorithm>
#include <cmath>

namespace par::detail {

loop_speeds::loop_speeds(std::string key) : key_(std::move(key)) {
  const std::vector<double> earlier = tuning_cache::of_program().find(key_, places_.size());
  for (std::size_t k = 0; k < earlier.size(); ++k) {
    record& own = places_.at(k);
    own.seconds_each = own.written = std::max(earlier[k], 0.0);
    own.evidence = own.written > 0 ? 1 : 0;
  }
}

std::optional<double> loop_speeds::seconds_for(place where, index_t amount) {
  take_timing(where);
  if (places_[where].evidence < 1) return {};
  return places_[where].seconds_each * static_cast<double>(amount);
}

bool loop_speeds::wants_timing(place where) {
  // The first few are the tuner's trials.
  constexpr index_t first_launches = 16, then_one_in = 64;
  record& own = places_[where];
  ++own.launches;
  return !own.running.end && (where == at_home || own.launches <= first_launches || own.launches % then_one_in == 0);
}

void loop_speeds::add(place where, index_t amount, launch_times times, bool is_warm) {
  if (is_warm) places_[where].evidence = 1;
  places_[where].running = std::move(times);
  places_[where].timed_amount = amount;
  if (where == at_home) take_timing(where);
}

void loop_speeds::take_timing(place where) {
  record& own = places_[where];
  if (!own.running.end || !own.running.end->is_reached()) return;
  const launch_times done = std::move(own.running);
  const double took = std::max(done.end->seconds_since(*done.start), 1e-9),
               each = took / static_cast<double>(own.timed_amount);
  // Other work only ever adds time, so a slow launch is believed little by little.
  own.seconds_each = own.seconds_each > 0 ? std::min(each, 1.25 * own.seconds_each) : each;
  // Three launches are enough, and so is one that takes longer than any start.
  constexpr double of_one_launch = 0.34, longest_start = 0.1;
  own.evidence += std::max(of_one_launch, took / longest_start);
  if (own.evidence < 1 || std::abs(own.seconds_each - own.written) < 0.3 * own.written) return;
  own.written = own.seconds_each;
  tuning_cache::of_program().write(key_, {places_[at_home].written, places_[away].written});
}

}  // namespace par::detail
