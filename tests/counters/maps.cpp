// Maps and sets, against the standard's.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <par/hash_map.hpp>
#include <random>
#include <thread>

#include "support/support.hpp"

namespace maps {

int many() { return par::current_device().is_gpu() ? 1'500'000 : on_simulator() ? 6000 : 80'000; }

using key = std::uint64_t;
using counts = par::hash_map<key, int>;

template <class Key>
struct count_key {
  par::array<const Key> keys;
  PAR_FN void operator()(int i, const par::map_accumulator<Key, int>& table) const { ++table[keys[i]]; }
};

template <class Key>
void count_into(const par::hash_map<Key, int>& map, const std::vector<Key>& keys) {
  par::for_each(keys.size(), count_key<Key>{par::array<const Key>(keys)}, par::accumulate(map));
}

std::vector<key> consecutive(int count, key first = 0) {
  std::vector<key> keys(count);
  std::ranges::generate(keys, [&] { return first++; });
  return keys;
}

struct look_up {
  counts map;
  par::array<const key> keys;
  PAR_FN int operator()(int i) const {
    const int* const found = map.find(keys[i]);
    return found != nullptr ? *found : 0;
  }
};

TEST_CASE("a map follows std::unordered_map through random steps") {
  for (const unsigned seed : {1U, 2U, 3U}) {
    std::mt19937_64 random(seed);
    const counts map;
    std::unordered_map<key, int> wanted;
    // They include 0 and all ones, and for one seed they are multiples of 2^32.
    const auto draw = [&](int distinct) { return (random() % distinct - 1) << (seed == 2 ? 32 : 0); };
    for (int step = 0; step < 14; ++step) {
      CAPTURE(seed, step);
      const int distinct = 1 + (many() >> random() % 14);
      std::vector<key> keys(random() % (many() >> random() % 8));
      std::ranges::generate(keys, [&] { return draw(distinct); });
      count_into(map, keys);
      for (const key each : keys) ++wanted[each];
      for (int change = 0; change < 200; ++change) {
        const key added = draw(distinct), removed = draw(distinct);
        REQUIRE(map.insert(added, 5) == wanted.emplace(added, 5).second);
        REQUIRE(std::cmp_equal(map.erase(removed), wanted.erase(removed)));
      }
      int total = 0;
      for (const key each : keys) total += wanted.contains(each) ? wanted.at(each) % 2 : 0;
      const look_up value_of{map, par::array<const key>(keys)};
      REQUIRE(par::sum<int>(keys.size(), [=] PAR_FN(int i) { return value_of(i) % 2; }) == total);
      REQUIRE(map.size() == std::ssize(wanted));
      if (step % 5 == 4) REQUIRE(bool(map.to_map() == wanted));
      if (step == 6) map.reserve(many());
      if (step == 10) map.clear(), wanted.clear();
    }
    const std::vector<key> keys = map.keys().to_vector();
    const std::vector<int> values = map.values().to_vector();
    REQUIRE((keys.size() == wanted.size() && values.size() == wanted.size()));
    for (std::size_t k = 0; k < keys.size(); ++k) wanted.at(keys[k]) -= values[k];
    CHECK(std::ranges::all_of(wanted, [](const auto& each) { return each.second == 0; }));
  }
}

TEST_CASE("an empty map has nothing") {
  const counts map;
  count_into(map, {});
  CHECK((map.empty() && !map.contains(0) && map.erase(1) == 0 && map.keys().empty() && map.to_map().empty()));
  CHECK(par::sum<int>(1, look_up{counts(), par::array<key>(1)}) == 0);
  CHECK_THROWS_AS(map.at(3), std::out_of_range);
  CHECK_THROWS_AS(map.reserve(par::index_t{1} << 62), par::error);
}

TEST_CASE("both zeros are one key, and so are all NaNs") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const par::hash_map<float, int> map;
  count_into(map, {0.0F, -0.0F, nan, -nan, std::nanf("5"), 1.5F, INFINITY, -INFINITY});
  CHECK((map.size() == 5 && map.at(-0.0F) == 2 && map.at(nan) == 3 && map.at(1.5F) == 1 && map.at(INFINITY) == 1));
}

struct padded {
  char kind;
  double place;
  bool operator==(const padded&) const = default;
};

TEST_CASE("a struct's padding decides nothing") {
  std::vector<padded> keys(many());
  for (int k = 0; k < many(); ++k) {
    std::memset(&keys[k], k % 251, sizeof(padded));
    keys[k].kind = static_cast<char>(k % 2), keys[k].place = (k % 4 < 2 ? 1.0 : -1.0) * (k >> 3 == 0 ? 0 : k >> 3);
  }
  const par::hash_map<padded, int> map;
  count_into(map, keys);
  CHECK((map.size() == many() / 2 - 2 && map.at({1, 0}) == 4 && map.at({0, -7}) == 2 && !map.contains({2, 7})));
  CHECK(map.keys().size() == map.size());
}

/// Every key has the same slot, and the same way down the trie.
struct worst_hash {
  PAR_FN std::uint64_t operator()(const padded& /*key*/) const { return 7; }
};

TEST_CASE("a hash that tells no keys apart is only slow") {
  const par::hash_set<padded, worst_hash> set;
  CHECK(par::count_if(
            600,
            [] PAR_FN(int i, par::inserter<padded, par::no_value, worst_hash> to) {
              return to.insert({0, i % 300 * 1.0});
            },
            par::insert_into(set)) == 300);
  CHECK((set.size() == 300 && set.contains({0, 299}) && set.erase({0, 3}) == 1 && set.to_set().size() == 299));
}

TEST_CASE("a string may be empty, long, or not text") {
  std::mt19937 random(4);
  std::vector<std::string> words{"", std::string(1, '\0'), std::string(8, '\0'), std::string(70'001, '\xff')};
  while (std::ssize(words) < many() / 4) {
    std::string& word = words.emplace_back(random() % 20, '\0');
    std::ranges::generate(word, [&] { return static_cast<char>(random() % 3 * 127); });
  }
  std::vector<char> text;
  std::vector<par::index_t> offsets{0};
  std::unordered_map<std::string, int> wanted;
  for (const std::string& word : words) {
    text.insert(text.end(), word.begin(), word.end());
    offsets.push_back(std::ssize(text));
    wanted[word] += 2;
  }
  const par::string_list list{par::array<char>(text), par::array<par::index_t>(offsets)};
  const par::hash_map<std::string, int> map;
  par::for_each(
      2 * list.size(), [=] PAR_FN(int i, par::map_accumulator<std::string, int> to) { ++to[list[i % list.size()]]; },
      par::accumulate(map));
  CHECK(bool(map.to_map() == wanted));
  CHECK(par::count_if(list.size(), [=] PAR_FN(int i) { return map.contains(list[i]); }) == list.size());

  // Enough for the records to be compacted.
  for (int round = 0; round < 40; ++round) {
    REQUIRE((map.erase(words[3]) == 1 && map.insert(words[3], 2) && !map.insert(words[3], 9)));
  }
  const std::vector<std::string> keys = map.keys().to_vector();
  const std::vector<int> values = map.values().to_vector();
  std::unordered_map<std::string, int> listed;
  for (std::size_t k = 0; k < keys.size(); ++k) listed.emplace(keys[k], values.at(k));
  CHECK(bool(listed == wanted));
}

struct extent {
  int least = std::numeric_limits<int>::max(), count = 0;
};

TEST_CASE("one index inserts each key, and a new value starts as V{}") {
  const int n = many(), distinct = n / 3;
  const par::hash_map<int, int> firsts;
  const par::hash_map<int, extent> extents;
  const par::array<int> winners(distinct);
  par::for_each(
      n,
      [=] PAR_FN(int i, par::inserter<int, int> first, par::inserter<int, extent> all) {
        if (first.insert(i % distinct, i)) par::atomic_add(winners[i % distinct], i + 1);
        extent& own = all[i % distinct];
        par::atomic_min(own.least, i), par::atomic_add(own.count, 1);
      },
      par::insert_into(firsts), par::insert_into(extents));
  CHECK(par::count_if(distinct, [=] PAR_FN(int k) {
          const extent* const own = extents.find(k);
          if (own == nullptr || !firsts.contains(k)) return false;
          return *firsts.find(k) + 1 == winners[k] && own->least == k && own->count == (n - 1 - k) / distinct + 1;
        }) == distinct);
}

struct insert_run {
  int each;
  PAR_FN void operator()(int i, const par::inserter<key, int>& to) const {
    for (int k = 0; k < each; ++k) to.insert(1000 + static_cast<key>(i) * each + k, k);
  }
};

void check_one_key_and_then(int each) {
  const counts map;
  count_into(map, std::vector<key>(many(), 7));
  par::for_each(1, insert_run{each}, par::insert_into(map));
  CHECK((map.size() == each + 1 && map.at(7) == many() && map.at(999 + each) == each - 1));
}

TEST_CASE("all indices may have one key, and one index may overfill the table") { check_one_key_and_then(20'000); }

// One thread of a GPU takes many seconds over it, which a display's watchdog would not allow.
TEST_CASE("one index may insert a million keys", "[.][million_keys]") { check_one_key_and_then(1'000'000); }

TEST_CASE("a map may outgrow the memory limit between the pieces of a loop", "[device]") {
  const memory_limit limit(std::size_t{8} * many());
  const counts map;
  par::for_each(many(), insert_run{1}, par::insert_into(map));
  CHECK((map.size() == many() && map.at(999 + many()) == 0));
}

TEST_CASE("when memory ends inside a piece, a map keeps what it had", "[device]") {
  const counts map;
  count_into(map, consecutive(1000));
  const par::hash_set<std::string> words;
  words.insert("an earlier word");
  {
    const memory_limit limit(par::current_device().is_gpu() ? 16 << 20 : 1 << 20);
    CHECK_THAT(
        failure_of<par::out_of_memory>([&] { par::for_each(1000, insert_run{many() / 100}, par::insert_into(map)); }),
        mentions("the map of the loop"));
    const auto insert_words = [] PAR_FN(int i, par::inserter<std::string> to) {
      for (std::array<int, 500> word{i}; word[1] < 100; ++word[1])
        to.insert({reinterpret_cast<const char*>(word.data()), sizeof word});
    };
    CHECK_THAT(failure_of<par::out_of_memory>([&] { par::for_each(500, insert_words, par::insert_into(words)); }),
               mentions("the map of the loop"));
  }
  count_into(map, consecutive(1000));
  CHECK(par::sum<int>(1000, look_up{map, par::array<const key>(consecutive(1000))}) == 2000);
  CHECK(map.keys().size() == map.size());
  CHECK((words.contains("an earlier word") && std::ssize(words.to_set()) == words.size()));
}

TEST_CASE("a loop that a map cuts into pieces may stream its input and its output") {
  const par::array<key> keys(consecutive(many()));
  const par::array<int> doubled(many());
  const counts map;
  const auto body = [] PAR_FN(int i, par::view<const key> in, par::view<int> out, par::inserter<key, int> to) {
    to.insert(in[i], i), out[i] = 2 * i;
  };
  par::for_each(many(), body, par::streamed(keys), par::streamed(par::overwrite(doubled)), par::insert_into(map));
  const look_up value_of{map, keys};
  CHECK(par::count_if(many(), [=] PAR_FN(int i) { return value_of(i) == i && doubled[i] == 2 * i; }) == many());
}

TEST_CASE("a recording fills a map anew at each replay, and reads one that has grown since") {
  const counts map;
  const par::array<const key> keys(consecutive(many()));
  const par::array<int> total(1);
  const auto reading = par::record([&] { par::sum_into(total, many(), look_up{map, keys}); });
  const auto filling = par::record([&] { par::for_each(many(), count_key<key>{keys}, par::accumulate(map)); });
  reading.replay();
  CHECK(total[0] == 0);
  filling.replay(2), reading.replay();
  CHECK(total[0] == 2 * many());
  count_into(map, consecutive(4 * many()));
  reading.replay();
  CHECK(total[0] == 3 * many());
}

TEST_CASE("threads fill one map, and copies of its handle follow") {
  const counts map;
  const counts copy = map;  // NOLINT(performance-unnecessary-copy-initialization): the copy is under test
  const auto fill = [&, on = par::current_device()](int thread) {
    const auto chosen = par::use(on);
    for (int round = 0; round < 3; ++round) count_into(map, consecutive(many() / 4, thread * many() / 8));
  };
  {
    const std::jthread first(fill, 0), second(fill, 1);
  }
  CHECK((copy.size() == 3 * many() / 8 && copy.at(0) == 3 && copy.at(many() / 8) == 6));
  CHECK(par::sum<int>(copy.values()) == 6 * (many() / 4));
}

TEST_CASE("a map is refused twice in one loop") {
  const counts map;
  const auto twice = [] PAR_FN(int, par::inserter<key, int>, par::inserter<key, int>) {};
  CHECK_THAT(failure_of([&] { par::for_each(1, twice, par::insert_into(map), par::insert_into(map)); }),
             mentions("pass it once"));
}

TEST_CASE("the simulator names a read of a map that the loop fills, and a race on a value", "[sim]") {
  const counts map;
  const auto reads = [=] PAR_FN(int i, par::inserter<key, int> to) {
    if (!map.contains(i)) to.insert(i, i);
  };
  CHECK_THAT(failure_of([&] { par::for_each(9, reads, par::insert_into(map)); }), mentions("the same loop fills"));
  const auto races = [] PAR_FN(int i, par::inserter<key, int> to) { to[1] = i + 1; };
  CHECK_THAT(failure_of([&] { par::for_each(9, races, par::insert_into(map)); }), mentions("race"));
}

}  // namespace maps
