// What the simulator reports in a loop, and the correct programs that come closest to each report.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <set>
#include <span>

#include "support/support.hpp"

namespace loops {

TEST_CASE("an index out of bounds is reported on any axis, and through a view") {
  const auto cube = par::array<int, 3>(2, 3, 4).named("cube");
  CHECK_THAT(report_on_loop(par::ndrange(1, 4), [=](int z, int y) { cube(z, y, 0) = 1; }),
             mentions("index 3 on axis 1 is out of bounds for array \"cube\" of size 2 x 3 x 4") &&
                 mentions("at index (0, 3) of the loop at") && mentions("loops.cpp"));
  CHECK_THAT(report_on_loop(1, [=](int) { cube(1, 1, -1) = 1; }), mentions("index -1 on axis 2"));
  CHECK_THAT(report_on_loop(3, [part = cube.flat().slice(4, 6)](int i) { part[i] = 1; }),
             mentions("index 2 is out of bounds for array \"cube\" of size 2"));
  CHECK_THAT(report_on_loop(1, [=](int) { cube.row(2); }), mentions("index 2 on axis 0") && mentions("cube"));
  CHECK_THAT(report_on_loop(1, [none = par::array<int>(0).named("none")](int) { none[0] = 1; }), mentions("\"none\""));
}

TEST_CASE("a race names the element and both indices") {
  const auto cells = par::array<int, 2>(10, 10).named("cells");
  CHECK_THAT(report_on_loop(par::range(100, 200),
                            [=](int i) { cells((i == 150 ? 123 : i) / 10 % 10, (i == 150 ? 3 : i % 10)) += 1; }),
             mentions("race on element (2, 3) of array \"cells\"") && mentions("index 123 writes") &&
                 mentions("index 150 writes") && mentions("par::atomic_add") && mentions("loops.cpp"));
}

TEST_CASE("a race is found across handles, and between a plain use and an atomic") {
  const par::array<int> a(4), out(4);
  const auto shifted = a.read_only().slice(1, 4);
  CHECK_THAT(report_on_loop(3, [=](int i) { a[i] = shifted[i] + 1; }), mentions("race"));
  for (const int odd_one : {0, 1, 2, 3}) {
    CHECK_THAT(report_on_loop(4, [=](int i) { i == odd_one ? out[i] = a[0] : par::atomic_add(a[0], 1); }),
               mentions("race"));
    CHECK_THAT(report_on_loop(4, [=](int i) { i == odd_one ? a[0] += 1 : par::atomic_load(a[0]); }), mentions("race"));
    CHECK(report_on_loop(4, [=](int i) { out[i] = i == odd_one ? a[0] : par::atomic_load(a[0]); }).empty());
  }
}

TEST_CASE("random loops are reported exactly when they race") {
  std::mt19937 random(5);
  constexpr int indices = 4, uses_each = 2, elements = 14;
  const par::array<std::int16_t> data(elements);
  const par::array<int> seen(indices);
  int races = 0;
  for (int trial = 0; trial < 400; ++trial) {
    enum kind { read, write, atomic };
    std::array<std::pair<int, kind>, indices * uses_each> uses{};
    for (auto& use : uses) use = {random() % elements, static_cast<kind>(random() % 3)};
    bool racy = false;
    for (int one = 0; one < std::ssize(uses); ++one) {
      for (int other = 0; other < one / uses_each * uses_each; ++other) {
        racy |= uses[one].first == uses[other].first &&
                (uses[one].second != uses[other].second || uses[one].second == write);
      }
    }
    races += racy;
    const std::string report = report_on_loop(indices, [=](int i) {
      for (const auto& [element, how] : std::span(uses).subspan(i * uses_each, uses_each)) {
        if (how == read) seen[i] += data[element];
        if (how == write) data[element] += 1;
        if (how == atomic) par::atomic_add(data[element], 1);
      }
    });
    REQUIRE(report.empty() == !racy);
  }
  CHECK((races > 50 && races < 350));
}

struct record {
  double limit;
  char left, right;
  int count;
};

TEST_CASE("indices may use different members of one struct") {
  const par::array<record> one{record{2, 0, 0, 0}};
  CHECK(report_on_loop(9, [=](int i) {
          if (i == 0) one[0].left = 1;
          if (i == 1) one[0].right = 1;
          if (one[0].limit > 1) par::atomic_add(one[0].count, 0);
        }).empty());
  CHECK(report_on_loop(9, [=](int) { par::atomic_add(one[0].count, static_cast<int>(one[0].limit)); }).empty());
  CHECK(one[0].count == 18);
  CHECK_THAT(report_on_loop(9, [=](int) { one[0].count += 1; }), mentions("race"));
}

TEST_CASE("a read of memory that nothing wrote is reported") {
  const par::array<float> out(8);
  const auto blank = par::empty<float>(8).named("blank");
  CHECK_THAT(report_on_loop(8, [=](int i) { out[i] = blank[i]; }),
             mentions("\"blank\" is read, but nothing has written"));
  CHECK_THAT(report_on_loop(8, [=](int i) { blank[i] += 1; }), mentions("par::empty") && mentions("loops.cpp"));
  CHECK(report_on_loop(7, [=](int i) { blank[i] = 0; }).empty());
  CHECK_THAT(report_on_loop(8, [=, input = blank.read_only()](int i) { out[i] = input[i]; }),
             mentions("element 7 of") && mentions("at index 7"));
  blank.set(7, 1);
  CHECK(report_on_loop(8, [=](int i) { out[i] = blank[i]; }).empty());
  CHECK_THAT(report_on_loop(1, [=, bytes = par::empty<char>(3).read_only()](int) { out[0] = bytes[2]; }),
             mentions("element 2 of an array is read"));
}

TEST_CASE("no value of a small element is taken for unwritten") {
  const par::array<int> sums(256);
  for (int value = 0; value < 256; ++value) {
    const auto bytes = par::empty<std::uint8_t>(4);
    par::for_each(4, [=](int i) { bytes[i] = value; });
    par::for_each(4, [=, input = bytes.read_only()](int i) { par::atomic_add(sums[value], input[i]); });
  }
  CHECK(sums[205] == 4 * 205);
}

const par::array<int> global_values(4);  // NOLINT(bugprone-throwing-static-initialization): under test

TEST_CASE("an array reached by reference or as a global, and a host pointer, are reported") {
  const auto local = par::array<int>(4).named("local");
  local[0] = 1;
  CHECK_THAT(report_on_loop(4, [&](int i) { local[i] = 1; }), mentions("\"local\"") && mentions("by reference"));
  CHECK_THAT(report_on_loop(4, [](int i) { global_values[i] = 1; }), mentions("as a global") && mentions("loops.cpp"));
  std::vector<int> values(4);
  CHECK_THROWS_WITH(par::kernel([](par::thread, int* pointer) { *pointer = 1; })[par::grid(1, 1)](values.data()),
                    mentions("par::borrow"));
}

TEST_CASE("each index runs once, in a shuffled order that repeats") {
  for (const int count : {1, 2, 3, 100, 1024, 1025, 5000}) {
    const auto order_of = [count] {
      const par::array<int> next(1), order(count);
      par::for_each(count, [=](int i) { order[par::atomic_add(next[0], 1)] = i; });
      return order.to_vector();
    };
    const std::vector<int> order = order_of();
    CHECK(std::ssize(std::set(order.begin(), order.end())) == count);
    CHECK(std::ranges::max(order) == count - 1);
    CHECK(order == order_of());
    if (count >= 100) CHECK(std::ranges::is_sorted_until(order) - order.begin() < 20);
  }
}

}  // namespace loops
