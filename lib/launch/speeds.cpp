#include "launch/speeds.hpp"

#include "base/notebook.hpp"

#include <algorithm>
#include <cmath>

namespace par::detail {

loop_speeds::loop_speeds(std::string heading) : heading_(std::move(heading)) {
  const std::vector<double> earlier = notebook::of_program().recall(heading_, places_.size());
  for (std::size_t k = 0; k < earlier.size(); ++k)
    places_.at(k).seconds_each = places_.at(k).written = std::max(earlier[k], 0.0);
}

std::optional<double> loop_speeds::seconds_for(place where, index_t amount) {
  take_timing(where);
  if (places_[where].seconds_each == 0) return {};
  return places_[where].seconds_each * static_cast<double>(amount);
}

bool loop_speeds::wants_timing(place where) {
  // The first few are the tuner's trials.
  constexpr index_t first_launches = 16, then_one_in = 64;
  record& own = places_[where];
  ++own.launches;
  return !own.running.end && (where == at_home || own.launches <= first_launches || own.launches % then_one_in == 0);
}

void loop_speeds::add(place where, index_t amount, launch_times times) {
  places_[where].running = std::move(times);
  places_[where].timed_amount = amount;
  if (where == at_home) take_timing(where);
}

void loop_speeds::take_timing(place where) {
  record& own = places_[where];
  if (!own.running.end || !own.running.end->is_reached()) return;
  const launch_times done = std::move(own.running);
  const double each = std::max(done.end->seconds_since(*done.start), 1e-9) / static_cast<double>(own.timed_amount);
  // Other work only ever adds time, so a slow launch is believed little by little.
  own.seconds_each = own.seconds_each > 0 ? std::min(each, 1.25 * own.seconds_each) : each;
  if (std::abs(own.seconds_each - own.written) < 0.3 * own.written) return;
  own.written = own.seconds_each;
  notebook::of_program().write(heading_, {places_[at_home].seconds_each, places_[away].seconds_each});
}

}  // namespace par::detail
