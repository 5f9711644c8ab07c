// Counting keys and words on the CPU, beside oneTBB's concurrent_hash_map. Both start empty.
#include "harness/maps.hpp"

#include <tbb/concurrent_hash_map.h>
#include <tbb/parallel_for.h>

namespace bench {
namespace {

using namespace maps;

/// `visit(i, add)` calls `add(key)` for the key of index `i`, if it has one.
template <class Key, class Map, class Body>
void beside_tbb(const std::string& work, int count, const Body& body, std::int64_t total, const auto& visit) {
  tbb::concurrent_hash_map<Key, int> theirs;
  const auto add = [&](const Key& found) {
    typename decltype(theirs)::accessor entry;
    theirs.insert(entry, found);
    ++entry->second;
  };
  const Map ours;
  contest all(work, count, 0);
  all.let_pools_rest();
  enter_counting(all, ours, count, body, total);
  all.enter(
      "oneTBB", [&] { theirs.clear(), tbb::parallel_for(0, count, [&](int i) { visit(i, add); }); },
      [&](const action& run) { return run(), std::ssize(theirs) == ours.size(); });
  all.run();
}

void keys(const std::string& work, key distinct) {
  if (!is_wanted(work)) return;
  constexpr int n = 1 << 22;
  const count_key body{repeated_keys(n, distinct, false)};
  beside_tbb<key, counts>(work, n, body, n, [all = body.keys.data()](int i, const auto& add) { add(all[i]); });
}

void words() {
  if (!is_wanted("CPU count the words of 16 MiB")) return;
  constexpr int bytes = 1 << 24;
  const count_word body{zipf_text(bytes)};
  beside_tbb<std::string_view, par::hash_map<std::string, int>>(
      "CPU count the words of 16 MiB", bytes, body, bytes / 8, [text = body.text.data()](int i, const auto& add) {
        if (const std::string_view word = word_at(text, i); !word.empty()) add(word);
      });
}

}  // namespace

void suite() {
  keys("CPU count 2^22 keys, 10^3 differ", 1000);
  keys("CPU count 2^22 keys, 10^6 differ", 1'000'000);
  words();
}

}  // namespace bench
