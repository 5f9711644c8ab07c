// par::vector against std::vector, and where its elements go.
#include <numeric>
#include <random>
#include <string>
#include <thread>

#include "memory/kinds.hpp"

#include <par/algorithms.hpp>
#include <par/ranges.hpp>

namespace vectors {

struct add_index {
  PAR_FN void operator()(int i, par::view<int> values) const { values[i] += i; }
};

struct element {
  PAR_FN long long operator()(int i, par::view<const int> values) const { return values[i]; }
};

/// Does one random thing to both, and returns whether they still agree.
bool change_both(par::vector<int>& ours, std::vector<int>& model, std::minstd_rand& random) {
  const auto below = [&](std::size_t limit) { return static_cast<std::ptrdiff_t>(random() % limit); };
  const int value = static_cast<int>(below(1000));
  const std::ptrdiff_t place = below(model.size() + 1), count = below(300), rest = std::ssize(model) - place;
  const auto both = [&](const auto& change) { change(ours), change(model); };
  switch (below(20)) {
    case 0:
      both([&](auto& v) { v.push_back(v.empty() ? value : v.front()); });
      break;
    case 1:
      both([&](auto& v) { v.empty() ? void() : v.pop_back(); });
      break;
    case 2:
      both([&](auto& v) { v.resize(count); });
      break;
    case 3:
      both([&](auto& v) { v.resize(v.size() + count, value); });
      break;
    case 4:
      both([&](auto& v) { v.assign(count, value); });
      break;
    case 5:
      both([&](auto& v) { v.insert(v.begin() + place, count, value); });
      break;
    case 6:
      both([&](auto& v) { v.insert(v.begin() + place, {value, 1, 2}); });
      break;
    case 7:
      both([&](auto& v) { v.erase(v.begin() + place, v.begin() + place + std::min(count, rest)); });
      break;
    case 8:
      both([&](auto& v) { count % 2 == 0 ? v.reserve(3 * count) : v.shrink_to_fit(); });
      break;
    case 9:
      both([&](auto& v) { rest > 0 ? v[place] = value : 0; });
      break;
    case 10:
      both([&](auto& v) { count < 30 ? v.clear() : void(); });
      break;
    case 11:
      both([](auto& v) { v = std::decay_t<decltype(v)>(std::as_const(v)); });
      break;
    case 12:
      both([&](auto& v) {
        std::decay_t<decltype(v)> other(count, value);
        other = v;
        std::swap(other, v);
      });
      break;
    case 13:
      return std::ranges::equal(std::as_const(ours), model);
    case 14:
      return par::sum<long long>(ours.size(), element{}, ours) == std::reduce(model.begin(), model.end(), 0LL);
    default:
      par::for_each(ours.size(), add_index{}, ours);
      for (int i = 0; i < std::ssize(model); ++i) model[i] += i;
  }
  return ours.size() == model.size() && ours.capacity() >= ours.size();
}

bool agrees_throughout(unsigned seed) {
  std::minstd_rand random(seed);
  std::array<par::vector<int>, 3> ours;
  std::array<std::vector<int>, 3> models;
  for (int step = 0; step < 400; ++step) {
    const std::size_t k = random() % ours.size();
    if (!change_both(ours.at(k), models.at(k), random)) return false;
  }
  return std::ranges::equal(ours, models,
                            [](const auto& own, const auto& model) { return std::ranges::equal(own, model); });
}

TEST_CASE("a vector does what a std::vector does, between loops, under a limit and in several threads") {
  for (const std::size_t room : {SIZE_MAX, std::size_t{3000}}) {
    const memory_limit limit(room);
    std::array<bool, 3> agrees{};
    {
      std::vector<std::jthread> threads;
      threads.reserve(agrees.size());
      for (unsigned k = 0; k < agrees.size(); ++k)
        threads.emplace_back([&, k] { agrees.at(k) = agrees_throughout(k + 1); });
    }
    CHECK(agrees == std::array{true, true, true});
  }
}

TEST_CASE("a vector holds, compares and destroys elements that are not plain bytes") {
  const auto counted = std::make_shared<int>();
  par::vector<std::shared_ptr<int>> owners(5, counted);
  owners.erase(owners.begin() + 1);
  owners.emplace(owners.begin(), counted);
  owners.resize(3);
  CHECK(counted.use_count() == 4);
  owners = {};
  CHECK(counted.use_count() == 1);

  par::vector<std::string> words{"b", "a", "b"};
  CHECK((erase(words, "a") == 1 && words == par::vector<std::string>(2, "b") && words < par::vector<std::string>{"c"}));
  CHECK_THROWS_AS(words.at(2), std::out_of_range);
}

TEST_CASE("resize, assign, a copy and swap leave the elements where they are") {
  par::vector<int> values(5000, 1), other;
  par::for_each(values.size(), add_index{}, values);
  const auto moved = transfers_of([&] {
    values.resize(9000, 7);
    par::vector<int> copy = values;
    copy.resize(6000);
    other.swap(copy);
    CHECK(par::sum<long long>(other.size(), element{}, other) == 5000 + 5000 * 4999 / 2 + 7000);
    values.assign(20'000, 3);
    CHECK(par::sum<int>(values) == 60'000);
  });
  CHECK(moved.bytes_to_device + moved.bytes_to_host < 100);
}

TEST_CASE("a large vector of zeros starts on either side, also in memory that it has used before") {
  par::vector<int> values(30'000, 1);
  for (const bool on_host : {false, true}) {
    values.clear();
    values.resize(20'000);
    if (on_host) CHECK(std::ranges::count(values, 0) == 20'000);
    const auto moved = transfers_of([&] { par::for_each(3, add_index{}, values); });
    CHECK((on_host || moved.bytes_to_device == 0));
    CHECK(std::reduce(values.begin(), values.end()) == 3);
  }
}

TEST_CASE("a vector goes wherever an array does, and stays on the device") {
  par::vector<int> values{3, 1, 2}, counts(4), totals(1);
  const auto moved = transfers_of([&] {
    par::sort(values);
    par::inclusive_scan(values);
    par::for_each(3, add_index{}, par::streamed(values));
    par::sum_into(totals, 3, element{}, values);
  });
  CHECK(moved.bytes_to_host == 0);
  CHECK((values == par::vector{1, 4, 8} && totals[0] == 13));
  par::for_each(
      values, [] __device__(int value, par::accumulator<int> bins) { ++bins[value % 4]; }, par::accumulate(counts));
  CHECK(counts == par::vector{2, 1, 0, 0});
}

TEST_CASE("a view outlives its vector, and refuses to be used once that has changed size") {
  par::view<int> kept;
  {
    par::vector<int> values(100, 1);
    kept = values;
    par::for_each(100, add_index{}, values);
  }
  CHECK(kept[99] == 100);

  par::vector<int> values(100, 1);
  kept = values;
  const par::graph recorded = par::record([&] { par::for_each(100, add_index{}, values); });
  recorded.replay();
  values.push_back(5);
  CHECK_THAT(failure_of([&] { kept[0] = 3; }), mentions("has changed size"));
  CHECK_THAT(failure_of([&] { kept.get(0); }), mentions("has changed size"));
  CHECK_THAT(failure_of([&] { par::for_each(100, add_index{}, kept); }), mentions("has changed size"));
  CHECK_THAT(failure_of([&] { recorded.replay(); }), mentions("make the recording"));
  CHECK((values[0] == 1 && values[99] == 100 && values[100] == 5));
}

TEST_CASE("a recording refuses vectors that it leaves swapped, or whose size it changes") {
  par::vector<int> one(10), other(10);
  const auto step = [&] { par::for_each(10, add_index{}, one), std::swap(one, other); };
  par::record([&] { step(), step(); }).replay(2);
  CHECK((one[9] == 18 && other[9] == 18));
  CHECK_THAT(failure_of([&] { (void)par::record(step); }), mentions("swapped"));
  CHECK_THAT(failure_of([&] { (void)par::record([&] { par::for_each(10, add_index{}, one), one.push_back(1); }); }),
             mentions("inside par::record"));
}

TEST_CASE("pairs, tuples and optionals are elements, and may be captured") {
  par::vector<std::pair<int, double>> pairs(3);
  const par::array<std::tuple<char, std::optional<float>>> tuples(3);
  const std::tuple<int, double> given{2, 0.5};
  par::for_each(
      3,
      [=] __device__(int i, par::view<std::pair<int, double>> all) {
        all[i] = {i * std::get<0>(given), std::get<1>(given)};
        if (i > 0) tuples[i] = {'a', std::optional<float>(1.5F)};
      },
      pairs);
  CHECK((pairs[2] == std::pair(4, 0.5) && !std::get<1>(tuples.get(0)) && std::get<1>(tuples.to_vector()[2]) == 1.5F));
}

TEST_CASE("strings and vectors of vectors hold the results when the call returns") {
  std::string text = "abc";
  std::vector<std::vector<int>> rows{{1, 2}, {}, {3, 4, 5}};
  const auto body = [] __device__(int y, par::view<char> letters, par::jagged_view<int> all) {
    for (int& each : all[y]) each *= 10;
    letters[y] = static_cast<char>(letters[y] + all[y].size() + all.size());
  };
  par::for_each(3, body, text, rows);
  CHECK((text == "fei" && rows == std::vector<std::vector<int>>{{10, 20}, {}, {30, 40, 50}}));
  const auto twice = [] __device__(int, par::jagged_view<const int>, par::view<int>) {};
  CHECK_THAT(failure_of([&] { par::for_each(1, twice, rows, rows[2]); }), mentions("beside one of its rows"));
}

}  // namespace vectors
