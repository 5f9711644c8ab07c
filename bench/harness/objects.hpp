// A light loop on 3 of an object's 48 vectors, beside one that captures just those 3.
#pragma once

#include <functional>
#include <par/par.hpp>
#include <string>

#include "harness/contest.hpp"

namespace bench::objects {

template <class T>
struct four {
  T a, b, c, d;
};

template <class Field>
struct domain {
  four<four<Field>> nodes, cells, faces;
  float dt = 0.5F;

  /// `make(size, value)` gives a field. Only the three that the loop uses are large.
  domain(int n, const auto& make) {
    for (auto* const part : {&nodes, &cells, &faces}) {
      for (four<Field>* const group : {&part->a, &part->b, &part->c, &part->d}) {
        *group = {make(1024, 1), make(1024, 1), make(1024, 1), make(1024, 1)};
      }
    }
    nodes.a.d = make(n, 0), cells.b.a = make(n, 20), faces.c.b = make(n, 41);
  }

  PAR_FN void advance(int i) { nodes.a.d[i] = cells.b.a[i] + dt * faces.c.b[i]; }
};

struct captured_struct {
  domain<par::array<float>> all;
  PAR_FN void operator()(int i) const { all.nodes.a.d[i] = all.cells.b.a[i] + all.dt * all.faces.c.b[i]; }
};

struct captured_three {
  par::array<float> to, x, v;
  float dt;
  PAR_FN void operator()(int i) const { to[i] = x[i] + dt * v[i]; }
};

inline void run(const std::string& work, int n, const action& wait) {
  if (!is_wanted(work)) return;
  using object = domain<par::vector<float>>;
  object own(n, [](int size, float value) { return par::vector<float>(size, value); });
  const captured_struct large{{n, [](int size, float value) { return par::full<float>(size, value); }}};
  const captured_three small{large.all.nodes.a.d, large.all.cells.b.a, large.all.faces.c.b, 0.5F};
  const auto writes = [](const par::view<float>& to) {
    return [to](const action& run) {
      to.fill(0), run();
      return par::minimum<float>(to) == 40.5F && par::maximum<float>(to) == 40.5F;
    };
  };

  contest loop(work, n, 12.0 * n, wait);
  loop.enter("par, 3 arrays", [&] { par::for_each(n, small); }, writes(small.to));
  loop.enter("par, object", [&] { par::for_each(n, par::fn<&object::advance>, std::ref(own)); }, writes(own.nodes.a.d));
  loop.enter("par, captured struct", [&] { par::for_each(n, large); }, writes(small.to));
  loop.run();
}

}  // namespace bench::objects
