// gdb stops this program in stop(), and prints main's variables.
#include <cstdio>
#include <par/hash_map.hpp>
#include <par/par.hpp>

struct cell {
  int x, y;
  bool operator==(const cell&) const = default;
};

void stop() {}

int main() {
  const par::array<int, 2> table(std::vector<int>{1, 2, 3, 4, 5, 6}, 2, 3);
  [[maybe_unused]] const par::view<int> column = table.column(1);
  const par::array<int> away(4);
  const par::vector<int> kept{7, 8};
  par::vector<int> sent{1, 1};
  par::for_each(2, [=](int i, par::view<int> other) { away[i] = other[i] = i; }, sent);

  const par::hash_map<std::string, int> words;
  words.insert("short", 1), words.insert("a longer word", 2);
  const par::hash_set<int> numbers;
  numbers.insert(0), numbers.insert(-5);
  const par::hash_set<cell> cells, filled;
  cells.insert({3, 4});
  par::for_each(2, [](int i, const par::inserter<cell>& to) { to.insert({i, i}); }, par::insert_into(filled));

  const int corner = table(1, 2);
  const par::transfer_totals before = par::transfers();
  stop();
  std::printf("corner %d, %d bytes moved\n", corner,
              static_cast<int>(par::transfers().bytes_to_host - before.bytes_to_host));
}
