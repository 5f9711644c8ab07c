// The algorithms on the CPU and the simulator. No result depends on the number of threads.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/host_sort.hpp>
#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/detail/reductions/reduction_closure.hpp>
#include <par/view.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <vector>

namespace par::detail {

/// `Initial` is nothing for an inclusive scan.
template <class T, class Initial, class Operation>
void scan_on(const host_team& team, const view<T>& values, const Initial& initial, const Operation& operation) {
  constexpr bool inclusive = std::is_same_v<Initial, nothing>;
  constexpr index_t block = 16384;
  T* const data = values.data();
  const index_t size = values.size(), blocks = (size - 1) / block + 1;
  // A float stops growing at 2^24 times what is added to it.
  using total = std::conditional_t<real<T> && std::is_same_v<Operation, add>, double, T>;
  const auto join = [&](const total& left, const total& right) { return combined_as<total>(operation(left, right)); };

  // A struct, because threads cannot share a vector of bools.
  struct carry {
    total value;
  };
  std::vector<carry> before(static_cast<std::size_t>(blocks), {data[0]});
  team.in_parallel(blocks - 1, [&](index_t part) {
    const T* const first = data + part * block;
    before[part + 1].value = std::accumulate(first + 1, first + block, static_cast<total>(*first), join);
  });
  if constexpr (!inclusive) before[0].value = initial;
  for (index_t part = inclusive ? 2 : 1; part < blocks; ++part) {
    before[part].value = join(before[part - 1].value, before[part].value);
  }
  team.in_parallel(blocks, [&](index_t part) {
    const total& earlier = before[part].value;
    const index_t begin = part * block, end = (std::min)(size, begin + block);
    const bool has_earlier = !inclusive || part > 0;
    // Whatever may round is joined inside its block first, so that a large total does not swallow each small value.
    const bool joins_late = has_earlier && !std::is_integral_v<T> && !(real<T> && std::is_same_v<Operation, add>);
    total running = has_earlier && !joins_late ? join(earlier, data[begin]) : total(data[begin]);
    const auto so_far = [&] { return static_cast<T>(joins_late ? join(earlier, running) : running); };
    data[begin] = inclusive ? so_far() : static_cast<T>(earlier);
    for (index_t i = begin + 1; i < end; ++i) {
      const total next = join(running, data[i]);
      if constexpr (inclusive) running = next;
      data[i] = so_far();
      running = next;
    }
  });
}

template <class T, class Predicate>
void select_on(const host_team& team, const view<const T>& values, const view<T>& kept, const view<index_t>& count,
               const Predicate& predicate) {
  const even_parts parts(team, values.size());
  const T* const from = values.data();
  T* const to = kept.data();
  std::vector<unsigned char> wanted(static_cast<std::size_t>(values.size()));
  std::vector<index_t> places(static_cast<std::size_t>(parts.count()) + 1);
  team.in_parallel(parts.count(), [&](index_t part) {
    index_t found = 0;
    for (index_t i = parts.edge(part), end = parts.edge(part + 1); i < end; ++i) {
      found += wanted[i] = value_as<bool>(predicate(from[i])) ? 1 : 0;
    }
    places[part + 1] = found;
  });
  std::partial_sum(places.begin(), places.end(), places.begin());
  team.in_parallel(parts.count(), [&](index_t part) {
    // Writing every item, and stepping on only for a wanted one, spares a branch that no processor can predict.
    for (index_t i = parts.edge(part), place = places[part], end = places[part + 1]; place < end; ++i) {
      to[place] = from[i];
      place += wanted[i];
    }
  });
  *count.data() = places.back();
}

}  // namespace par::detail
