// A table, a list and scratch in every kind of loop, beside the same work in a plain loop.
#pragma once

#include <par/par.hpp>
#include <string>
#include <vector>

#include "harness/nested.hpp"

namespace bench::arguments {

// Each takes an index and the argument, and returns a value for the reductions.

struct count_key {
  par::array<const int> key;
  PAR_FN int operator()(int i, par::accumulator<int> counts) const {
    const int own = key[i];
    counts[own] += 1;
    return own;
  }
};

/// The same load with a plain value for an argument, which shows what each kind of loop costs by itself.
struct find_key {
  par::array<const int> key;
  par::array<int> place;
  PAR_FN int operator()(int i, int sought) const {
    const int own = key[i];
    if (own == sought) place[0] = i;
    return own;
  }
};

struct keep_small {
  par::array<const int> key;
  int below;
  PAR_FN int operator()(int i, par::appender<int> out) const {
    const int own = key[i];
    if (own < below) out.push_back(i);
    return own;
  }
};

/// Counts the four base-4 digits of a key, and stores how often the lowest one occurs.
struct count_digits {
  par::array<const int> key;
  par::array<int> repeats;
  PAR_FN int operator()(int i, par::view<int> counts) const {
    const int own = key[i];
    for (int shift = 0; shift < 8; shift += 2) ++counts[own >> shift & 3];
    repeats[i] = counts[own & 3];
    return own;
  }
};

inline constexpr int width = 1024;

template <class Body>
struct by_cell {
  Body body;
  template <class Argument>
  PAR_FN int operator()(int y, int x, Argument argument) const {
    return body(y * width + x, argument);
  }
};

template <class Body>
struct by_team {
  Body body;
  template <class Argument>
  PAR_FN void operator()(par::team t, int y, Argument argument) const {
    t.for_each(width, [own = body, y, argument](int x) { own(y * width + x, argument); });
  }
};

template <class Body>
struct by_item {
  Body body;
  template <class Argument>
  PAR_FN int operator()(int /*segment*/, int k, Argument argument) const {
    return body(k, argument);
  }
};

/// `reset()` comes before each run. A team shares its scratch, so `InTeams` is false for that.
template <bool InTeams = true, class Body, class Argument>
void enter_every_form(contest& contest, int n, const Body& body, const Argument& argument, const action& reset,
                      const checker& check) {
  const int rows = n / width;
  const par::array<int> totals(rows);
  const par::array<const int> starts(offsets_of("even", n));
  const par::array<int> of_segments(starts.size() - 1);
  const auto enter = [&](const std::string& form, const action& run) {
    contest.enter(form, [=] { reset(), run(); }, check);
  };
  enter("par", [=] { par::for_each(n, body, argument); });
  enter("par, sum", [=] { static_cast<void>(par::sum<long long>(n, body, argument)); });
  enter("par, along",
        [=] { par::sum_into(totals, par::along(1, par::ndrange(rows, width)), by_cell<Body>{body}, argument); });
  if constexpr (InTeams) enter("par, teams", [=] { par::for_each(par::teams(rows), by_team<Body>{body}, argument); });
  enter("par, segments", [=] { par::for_each(par::segments(starts), by_item<Body>{body}, argument); });
  enter("par, segment sums", [=] { par::sum_into(of_segments, par::segments(starts), by_item<Body>{body}, argument); });
}

/// `device` is "" or "CPU ".
inline void run_all(const std::string& device, int n, const action& wait) {
  constexpr int bins = 256;
  std::vector<int> keys(n);
  std::vector<double> counts(bins);
  for (int k = 0; k < n; ++k) ++counts[keys[k] = key_at(k, bins, false)];
  const par::array<const int> key(keys);

  if (const std::string name = device + "plain argument"; is_wanted(name)) {
    const par::array<int> marked(keys), place(1);
    marked.set(n / 3, bins);
    contest forms(name, 1, 4.0 * n, wait);
    enter_every_form(
        forms, n, find_key{marked, place}, bins, [] {},
        [=](const action& run) { return place.fill(0), run(), place.get(0) == n / 3; });
    forms.run();
  }
  if (const std::string name = device + "table argument"; is_wanted(name)) {
    const par::array<int> table(bins);
    contest forms(name, bins, 4.0 * n, wait);
    enter_every_form(
        forms, n, count_key{key}, par::accumulate(table), [=] { table.fill(0); }, near_to(table, counts, 0));
    forms.run();
  }
  for (const int percent : {1, 50}) {
    if (!is_wanted(device + "list argument")) break;
    const int below = (percent * bins + 50) / 100;
    long long wanted = 0;
    for (int k = 0; k < n; ++k) wanted += keys[k] < below ? k : 0;
    const par::append_buffer<int> list(n);
    contest forms(device + "list argument", percent, (4 + 0.04 * percent) * n, wait);
    enter_every_form(
        forms, n, keep_small{key, below}, par::append_to(list), [=] { list.clear(); },
        [=](const action& run) { return run(), par::sum<long long>(list.items()) == wanted; });
    forms.run();
  }
  if (const std::string name = device + "scratch argument"; is_wanted(name)) {
    long long wanted = 0;
    for (const int each : keys) {
      for (int shift = 0; shift < 8; shift += 2) wanted += (each >> shift & 3) == (each & 3) ? 1 : 0;
    }
    const par::array<int> repeats(n);
    contest forms(name, 4, 8.0 * n, wait);
    enter_every_form<false>(
        forms, n, count_digits{key, repeats}, par::scratch<int>(4), [] {},
        [=](const action& run) { return repeats.fill(0), run(), par::sum<long long>(repeats) == wanted; });
    forms.run();
  }
}

}  // namespace bench::arguments
