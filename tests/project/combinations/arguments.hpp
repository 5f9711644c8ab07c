// Every kind of argument. They come in sets, since each set compiles every space's kernels again. A new argument joins
// a set here. Each set has:
//
//   with_parameters<Body, Rank>   a body that takes the set
//   add, scratch_faults           what the body does for an item
//   can_be_recorded               false if a recording must refuse it
//   pass_to(use)                  calls `use(arguments...)`
//   check(values, times)          compares the arguments with what `times` serial loops over those values leave
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <par/hash_map.hpp>
#include <par/shared_ptr.hpp>
#include <random>
#include <string>
#include <utility>

#include "support/support.hpp"

namespace combinations {

/// A replay runs the loop this often, and no other test runs it more often.
inline constexpr int most_runs = 2;

inline int one_of(std::mt19937& random, std::initializer_list<int> choices) {
  return choices.begin()[random() % choices.size()];
}

/// Mostly none or one, and sometimes more than a stage expects of one index.
PAR_FN inline int pushes_for(int value) { return value % 16 == 0 ? 6 : value % 2; }

inline std::vector<int> pushed_items(const std::vector<int>& values, int times) {
  std::vector<int> items;
  for (int k = 0; k < std::ssize(values); ++k)
    items.insert(items.end(), std::size_t{1} * times * pushes_for(values[k]), k);
  return items;
}

/// Its closure is small enough for a GPU's wide kernels. The sizes lie on both sides of what shared memory holds.
class small_set {
 public:
  static constexpr bool can_be_recorded = true;
  template <template <class, int, class...> class Body, int Rank>
  using with_parameters = Body<small_set, Rank, par::accumulator<int>, par::appender<int>, par::view<int>>;

  small_set(const std::vector<int>& values, std::mt19937& random)
      : counts_(one_of(random, {1, 7, 256, 5000, 70'000})),
        found_(pushed_items(values, most_runs).size()),
        scratch_count_(one_of(random, {1, 4, 33})) {}

  PAR_FN static void add(int k, int value, const par::accumulator<int>& counts, const par::appender<int>& found,
                         const par::view<int>& /*own*/) {
    counts[k % static_cast<int>(counts.size())] += value;
    for (int push = 0; push < pushes_for(value); ++push) found.push_back(k);
  }

  /// Counts the elements that did not start as 0, or that another index has changed.
  PAR_FN static int scratch_faults(int k, const par::accumulator<int>& /*counts*/, const par::appender<int>& /*found*/,
                                   const par::view<int>& own) {
    int faults = 0;
    for (int at = 0; at < own.size(); ++at) own[(at + k) % own.size()] += k + 1;
    for (const int each : own) faults += each != k + 1 ? 1 : 0;
    return faults;
  }

  void pass_to(const auto& use) const {
    use(par::accumulate(counts_), par::append_to(found_), par::scratch<int>(scratch_count_));
  }

  void check(const std::vector<int>& values, int times) const {
    CAPTURE(counts_.size(), scratch_count_);
    std::vector<int> wanted(counts_.size()), items = found_.items().to_vector();
    for (std::size_t k = 0; k < values.size(); ++k) wanted[k % wanted.size()] += times * values[k];
    std::ranges::sort(items);
    // Bools, so that a failure does not print every element.
    CHECK(bool(counts_.to_vector() == wanted));
    CHECK(bool(items == pushed_items(values, times)));
  }

 private:
  par::array<int> counts_;
  par::append_buffer<int> found_;
  int scratch_count_;
};

/// It has the other types of bins, a table with gaps, large items, an overwritten array, a plain value and an object.
class large_set {
 public:
  static constexpr bool can_be_recorded = true;
  struct item {
    std::array<long long, 3> copies;
  };
  struct object {
    std::string name;
    int step;
    par::vector<int> visits;
  };
  template <template <class, int, class...> class Body, int Rank>
  using with_parameters = Body<large_set, Rank, par::accumulator<float, 2>, par::accumulator<long long>,
                               par::appender<item>, par::view<int>, long long, object&>;

  large_set(const std::vector<int>& values, std::mt19937& random)
      : weights_(3, one_of(random, {2, 90, 3000})),
        longs_(5, one_of(random, {1, 2})),
        found_(pushed_items(values, most_runs).size()),
        out_(values.size()),
        object_{"an object", 3, par::vector<int>(values.size())} {}

  PAR_FN static void add(int k, int value, const par::accumulator<float, 2>& weights,
                         const par::accumulator<long long>& longs, const par::appender<item>& found,
                         const par::view<int>& out, long long factor, object& whole) {
    weights(k % 3, k / 8 % static_cast<int>(weights.extent(1))) += static_cast<float>(value % 4) / 2;
    longs[k % 5] -= value * factor;
    for (int push = 0; push < pushes_for(value); ++push) found.push_back({{k, -k, k}});
    out[k] = value;
    par::atomic_add(whole.visits[k], whole.step);
  }
  PAR_FN static int scratch_faults(const auto&... /*all*/) { return 0; }

  void pass_to(const auto& use) const {
    use(par::accumulate(weights_), par::accumulate(longs_.column(0)), par::append_to(found_), par::overwrite(out_),
        factor, std::ref(object_));
  }

  void check(const std::vector<int>& values, int times) const {
    const auto width = static_cast<int>(weights_.extent(1));
    CAPTURE(width, longs_.extent(1));
    std::vector<float> weights(weights_.size());
    std::vector<long long> longs(5);
    for (int k = 0; k < std::ssize(values); ++k) {
      weights[k % 3 * width + k / 8 % width] += static_cast<float>(times * (values[k] % 4)) / 2;
      longs[k % 5] -= factor * times * values[k];
    }
    std::vector<int> items;
    for (const auto& [copies] : found_.items().to_vector()) {
      items.push_back(copies[0] == -copies[1] && copies[0] == copies[2] ? static_cast<int>(copies[0]) : -1);
    }
    std::ranges::sort(items);
    CHECK(bool(weights_.to_vector() == weights));
    CHECK(longs_.column(0).to_vector() == longs);
    CHECK(bool(items == pushed_items(values, times)));
    CHECK(bool(out_.to_vector() == (times > 0 ? values : std::vector<int>(values.size()))));
    CHECK(std::cmp_equal(std::ranges::count(object_.visits, times * object_.step), values.size()));
  }

 private:
  /// Sums of its multiples carry into a bin's upper word.
  static constexpr long long factor = 3'000'000'019;

  par::array<float, 2> weights_;
  par::array<long long, 2> longs_;
  par::append_buffer<item> found_;
  par::array<int> out_;
  mutable object object_;
};

/// It has the arguments that grow, a shared object and a stack.
class growing_set {
 public:
  static constexpr bool can_be_recorded = false;
  struct rule {
    int keys;
  };
  template <template <class, int, class...> class Body, int Rank>
  using with_parameters = Body<growing_set, Rank, par::map_accumulator<int, int>, par::inserter<int>,
                               par::appender<int>, par::shared_ptr<rule>>;

  growing_set(const std::vector<int>& /*values*/, std::mt19937& random)
      : rule_(par::make_shared<rule>(rule{one_of(random, {1, 300, 70'000})})) {}

  PAR_FN static void add(int k, int value, const par::map_accumulator<int, int>& totals, const par::inserter<int>& seen,
                         const par::appender<int>& firsts, const par::shared_ptr<rule>& shared) {
    totals[k % shared->keys] += value;
    if (seen.insert(k / 2)) firsts.push_back(k / 2);
  }
  PAR_FN static int scratch_faults(const auto&... /*all*/) { return 0; }

  void pass_to(const auto& use) const {
    use(par::accumulate(totals_), par::insert_into(seen_), par::stack(2048), par::append_to(firsts_), rule_);
  }

  void check(const std::vector<int>& values, int times) const {
    CAPTURE(rule_->keys);
    std::unordered_map<int, int> totals;
    for (int k = 0; k < times * std::ssize(values); ++k) totals[k % rule_->keys] += values[k];
    std::vector<int> firsts(times * (values.size() + 1) / 2);
    std::iota(firsts.begin(), firsts.end(), 0);
    std::ranges::sort(firsts_);
    CHECK(bool(totals_.to_map() == totals));
    CHECK(seen_.size() == std::ssize(firsts));
    CHECK(bool(firsts_ == firsts));
  }

 private:
  par::hash_map<int, int> totals_;
  par::hash_set<int> seen_;
  mutable std::vector<int> firsts_;
  par::shared_ptr<rule> rule_;
};

}  // namespace combinations
