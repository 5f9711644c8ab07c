// The simulator holds a loop to par::streamed and par::overwrite.
#include "support/support.hpp"

namespace promises {

using values = std::vector<int>;
using in = par::view<const int>;
using out = par::view<int>;

template <class Body, class... Arguments>
std::string report_on(const par::range& space, const Body& body, Arguments&&... arguments) {
  return failure_of<par::kernel_error>([&] { par::for_each(space, body, std::forward<Arguments>(arguments)...); });
}

TEST_CASE("an index that leaves its rows is named, even where all of them happen to be there") {
  const par::array<int> resident = par::full<int>(50, 1).named("samples");
  values b(50);
  const auto reach = [](int i, in from, out to) { to[i] = from[i == 20 ? 23 : i]; };
  CHECK_THAT(report_on({0, 50}, reach, par::streamed(resident, 2), b),
             mentions("first index 20 uses row 23") && mentions("\"samples\"") && mentions("par::streamed(x, 3)"));
  CHECK(report_on({0, 50}, reach, par::streamed(resident, 3), b).empty());
}

TEST_CASE("a view that the body makes keeps the promise") {
  const par::array<int, 2> table(8, 3);
  const auto next_row = [](int y, par::view<const int, 2> rows) { PAR_ASSERT(rows.row(y + 1)[0] == 0); };
  CHECK_THAT(report_on({3, 4}, next_row, par::streamed(table)), mentions("first index 3 uses row 4"));
}

TEST_CASE("an index may read its halo, and not write it") {
  values a(50);
  CHECK_THAT(report_on(
                 {7, 8}, [](int i, out to) { to[i + 1] = 1; }, par::streamed(a, 1)),
             mentions("first index 7 writes row 8"));
  CHECK(report_on({7, 8}, [](int i, out to) { to[i] = to[i + 1] + 1; }, par::streamed(a, 1)).empty());
}

#ifndef _WIN32
TEST_CASE("an overwritten element that is read first, or never written, is named") {
  for (const bool streams : {false, true}) {
    const auto report = [&](const auto& body) {
      values c(50, 9);
      return streams ? report_on({0, 50}, body, par::streamed(par::overwrite(c)))
                     : report_on({0, 50}, body, par::overwrite(c));
    };
    CHECK_THAT(report([](int i, out c) { c[i] = i == 31 ? c[i] + 1 : 0; }),
               mentions("read before it is written") && mentions("index 31"));
    CHECK_THAT(report([](int i, out c) { c[i] = std::max(i == 31 ? c[i] : 0, 5); }), mentions("index 31"));
    CHECK_THAT(report([](int i, out c) {
                 if (i != 31) c[i] = 0;
               }),
               mentions("element 31") && mentions("never written"));
    CHECK(report([](int i, out c) { c[i] = i, c[i] += 1; }).empty());
  }
}

struct padded {
  char small;
  double large;
};

TEST_CASE("a struct is overwritten once each member is, whatever its padding") {
  std::vector<padded> all(10);
  CHECK(report_on(
            {0, 10}, [](int i, par::view<padded> c) { c[i].small = 1, c[i].large = 2; }, par::overwrite(all))
            .empty());
#if !defined(__clang__)  // which does not tell members from padding
  CHECK_THAT(report_on(
                 {0, 10}, [](int i, par::view<padded> c) { c[i].small = 1; }, par::overwrite(all)),
             mentions("only in part"));
#endif
}
#endif

#ifndef _WIN32
TEST_CASE("an overwritten element that is only compared is read too") {
  std::vector<unsigned char> pixels(100, 255);
  const auto report = [&](const auto& body) {
    return failure_of([&] { par::for_each(100, body, par::overwrite(pixels)); });
  };
  CHECK_THAT(report([](int i, par::view<unsigned char> x) { x[i] = x[i] > 240 ? 255 : 0; }),
             mentions("old value matters"));
  pixels.assign(100, 7);
  CHECK_THAT(report([](int i, par::view<unsigned char> x) { x[i] = x[i] == 7 ? 1 : 0; }),
             mentions("old value matters"));
}
#endif

}  // namespace promises
