// A map for each thread, merged under a mutex, becomes one map that a loop fills.
//   word_count file...
#include <algorithm>
#include <iostream>
#include <mutex>
#include <par/hash_map.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "comparison.hpp"
#include "words.hpp"

using counts = std::unordered_map<std::string, int>;

/// Empty unless a word starts at `i`. The text starts and ends with a space.
PAR_FN std::string_view word_at(const char* text, int i) {
  if (text[i] == ' ' || text[i - 1] != ' ') return {};
  std::size_t length = 1;
  while (text[i + length] != ' ') ++length;
  return {text + i, length};
}

counts count_with_threads(const std::vector<char>& text) {
  std::mutex mutex;
  counts total;
  in_chunks(static_cast<int>(text.size()), [&](int /*thread*/, int begin, int end) {
    std::unordered_map<std::string_view, int> own;
    for (int i = begin; i < end; ++i) {
      if (const std::string_view word = word_at(text.data(), i); !word.empty()) ++own[word];
    }
    const std::scoped_lock lock(mutex);
    for (const auto& [word, count] : own) total[std::string(word)] += count;
  });
  return total;
}

counts count_with_par(const par::array<const char>& text) {
  const par::hash_map<std::string, int> total;
  par::for_each(
      text.size(),
      [=] __device__(int i, auto table) {
        if (const std::string_view word = word_at(text.data(), i); !word.empty()) ++table[word];
      },
      par::accumulate(total));
  return total.to_map();
}

void print_commonest(const counts& all) {
  std::vector<std::pair<int, std::string>> ranked;
  for (const auto& [word, count] : all) ranked.emplace_back(-count, word);
  std::ranges::sort(ranked);
  std::cout << all.size() << " different words\n";
  ranked.resize(std::min<std::size_t>(ranked.size(), 10));
  for (const auto& [negated, word] : ranked) std::cout << "  " << -negated << ' ' << word << '\n';
}

int main(int argc, char** argv) {
  if (argc < 2) return std::cerr << "usage: " << argv[0] << " file...\n", 2;
  return verdict_of([&] {
    const std::vector<char> text = read_words({argv + 1, argv + argc});
    const par::array<const char> on_device(text);
    counts threaded, ported;
    time_both([&] { threaded = count_with_threads(text); }, [&] { ported = count_with_par(on_device); });
    print_commonest(ported);
    return threaded == ported;
  });
}
