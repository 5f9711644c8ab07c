// Every kind of space, each made to visit the items of one grid. A new space gets a class here, and joins the list in
// combinations.cpp. Each has:
//
//   first_of(k)                 the first index with which item k is visited, and so its row of the input
//   streams                     whether it can take its input in pieces
//   run(kind, arguments...)     starts the loop
//   check(values)               compares its own results, if any, with those of the items' serial values
#pragma once

#include <algorithm>
#include <numeric>
#include <par/ranges.hpp>
#include <random>

#include "support/support.hpp"

namespace combinations {

using input = par::view<const int, 2>;

/// Item `k` lies in row `k / width`.
struct grid {
  int rows, width;
  int size() const { return rows * width; }
};

PAR_FN inline int value_at(const input& in, int first, int k) { return in(first, k % in.extent(1)) + k % 3; }

/// A body for indices that are items, or a first index and an item. Scratch that is not right changes the value.
template <class Kind, int Rank, class... Passed>
struct visit {
  /// 0 where the second index is the item itself.
  int width = 0;

  PAR_FN int operator()(int k, input in, Passed... passed) const
    requires(Rank == 1)
  {
    return at(k, k, in, passed...);
  }
  PAR_FN int operator()(int first, int second, input in, Passed... passed) const
    requires(Rank == 2)
  {
    return at(first, first * width + second, in, passed...);
  }

  PAR_FN static int at(int first, int k, const input& in, const Passed&... passed) {
    const int value = value_at(in, first, k) + Kind::scratch_faults(k, passed...);
    Kind::add(k, value, passed...);
    return value;
  }
};

template <class Kind, int Rank>
using body_for = typename Kind::template with_parameters<visit, Rank>;

// The test knows each space by its type, so these hide their bases' members and need no virtual ones.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
struct flat_space : grid {
  static constexpr bool streams = true;
  flat_space(grid size, std::mt19937& /*random*/) : grid(size) {}
  int first_of(int k) const { return k; }
  void check(const std::vector<int>& /*values*/) const {}
};

struct row_space : flat_space {
  using flat_space::flat_space;
  int first_of(int k) const { return k / width; }
};

struct counted : flat_space {
  using flat_space::flat_space;
  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::for_each(size(), body_for<Kind, 1>{}, arguments...);
  }
};

struct stepped : flat_space {
  using flat_space::flat_space;
  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::for_each(par::range(size() - 1, -1, -1), body_for<Kind, 1>{}, arguments...);
  }
};

struct viewed : flat_space {
  using flat_space::flat_space;
  par::array<const int> items = par::arange<int>(size());

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::for_each(items, body_for<Kind, 1>{}, arguments...);
  }
};

struct boxed : row_space {
  using row_space::row_space;
  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::for_each(par::ndrange(rows, width), body_for<Kind, 2>{width}, arguments...);
  }
};

struct summed : flat_space {
  using flat_space::flat_space;
  int total = -1;

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    total = par::sum<int>(size(), body_for<Kind, 1>{}, arguments...);
  }
  void check(const std::vector<int>& values) const { CHECK(total == std::reduce(values.begin(), values.end())); }
};

/// Compares `totals` with the sums of the values that `group_of` puts together.
void check_totals(const par::array<int>& totals, const std::vector<int>& values, const auto& group_of) {
  std::vector<int> wanted(totals.size());
  for (int k = 0; k < std::ssize(values); ++k) wanted[group_of(k)] += values[k];
  CHECK(bool(totals.to_vector() == wanted));
}

struct summed_into : flat_space {
  static constexpr bool streams = false;
  using flat_space::flat_space;
  par::array<int> total = par::array<int>(1);

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::sum_into(total, size(), body_for<Kind, 1>{}, arguments...);
  }
  void check(const std::vector<int>& values) const {
    check_totals(total, values, [](int /*k*/) { return 0; });
  }
};

template <int Axis>
struct lines : row_space {
  static constexpr bool streams = Axis != 0;
  using row_space::row_space;
  par::array<int> totals = par::array<int>(Axis == 0 ? width : rows);

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::sum_into(totals, par::along(Axis, par::ndrange(rows, width)), body_for<Kind, 2>{width}, arguments...);
  }
  void check(const std::vector<int>& values) const {
    check_totals(totals, values, [&](int k) { return Axis == 0 ? k % width : k / width; });
  }
};

/// The row's first item is added outside any inner loop, where the team must add it only once.
template <class Kind, int Rank, class... Passed>
struct visit_row {
  int width;

  PAR_FN void operator()(par::team t, int y, input in, Passed... passed) const {
    const int first = y * width, faults = t.once([&] { return Kind::scratch_faults(first, passed...); });
    t.for_each(par::range(1, width), [&](int x) { Kind::add(first + x, value_at(in, y, first + x), passed...); });
    Kind::add(first, value_at(in, y, first) + faults, passed...);
  }
};

struct in_teams : row_space {
  using row_space::row_space;
  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::for_each(par::teams(rows), typename Kind::template with_parameters<visit_row, 1>{width}, arguments...);
  }
};

template <class Kind, int Rank, class... Passed>
struct visit_in_region {
  int size;

  PAR_FN void operator()(par::team all, input in, Passed... passed) const {
    const int faults = all.once([&] { return Kind::scratch_faults(0, passed...); });
    all.for_each(par::nowait(par::range(1, size)), [&](int k) { Kind::add(k, value_at(in, k, k), passed...); });
    all.for_each(0, [](int /*k*/) {});
    Kind::add(0, value_at(in, 0, 0) + faults, passed...);
  }
};

struct in_region : flat_space {
  static constexpr bool streams = false;
  using flat_space::flat_space;
  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::region(typename Kind::template with_parameters<visit_in_region, 1>{size()}, arguments...);
  }
};

/// The jobs are a binary heap of items, or of rows.
template <class Kind, int Rank, class... Passed>
struct visit_job {
  grid whole;

  PAR_FN static void push_children(int job, int count, const par::appender<int>& more) {
    for (int child = 2 * job + 1; child <= 2 * job + 2 && child < count; ++child) more.push_back(child);
  }
  PAR_FN void operator()(int k, par::appender<int> more, input in, Passed... passed) const {
    visit<Kind, 1, Passed...>{}(k, in, passed...);
    push_children(k, whole.rows * whole.width, more);
  }
  PAR_FN void operator()(par::team t, int y, par::appender<int> more, input in, Passed... passed) const {
    visit_row<Kind, 1, Passed...>{whole.width}(t, y, in, passed...);
    push_children(y, whole.rows, more);
  }
};

template <class Base, bool HasTeams>
struct queued : Base {
  static constexpr bool streams = false;
  using Base::Base;
  par::jobs<int> root{0};

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    const typename Kind::template with_parameters<visit_job, 1> body{*this};
    if constexpr (HasTeams) par::for_each(par::teams(root), body, arguments...);
    if constexpr (!HasTeams) par::for_each(root, body, arguments...);
  }
};
using as_jobs = queued<flat_space, false>;
using as_team_jobs = queued<row_space, true>;

/// Random cuts, so that some segments are empty. The last one is not.
struct segmented : flat_space {
  segmented(grid size, std::mt19937& random) : flat_space(size, random), starts(rows + 1) {
    std::generate(starts.begin() + 1, starts.end(), [&] { return static_cast<int>(random() % size.size()); });
    starts.back() = size.size();
    std::ranges::sort(starts);
    offsets = par::array<int>(starts);
  }
  int first_of(int k) const { return static_cast<int>(std::ranges::upper_bound(starts, k) - starts.begin()) - 1; }

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::for_each(par::segments(offsets), body_for<Kind, 2>{}, arguments...);
  }

  std::vector<int> starts;
  par::array<int> offsets;
};

struct segment_sums : segmented {
  using segmented::segmented;
  par::array<int> totals = par::array<int>(rows);

  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    par::sum_into(totals, par::segments(offsets), body_for<Kind, 2>{}, arguments...);
  }
  void check(const std::vector<int>& values) const {
    check_totals(totals, values, [&](int k) { return first_of(k); });
  }
};

template <class Kind, int Rank, class... Passed>
struct visit_by_thread {
  int size;

  PAR_FN void operator()(par::thread t, input in, Passed... passed) const {
    for (const par::index_t k : t.grid_stride(size)) visit<Kind, 1, Passed...>{}(static_cast<int>(k), in, passed...);
  }
};

/// A kernel refuses scratch when it is compiled.
struct in_blocks : flat_space {
  static constexpr bool streams = false;
  using flat_space::flat_space;
  template <class Kind>
  void run(const Kind& /*kind*/, const auto&... arguments) {
    const typename Kind::template with_parameters<visit_by_thread, 1> body{size()};
    const par::kernel visiting(body);
    visiting[{5, 96}](arguments...);
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace combinations
