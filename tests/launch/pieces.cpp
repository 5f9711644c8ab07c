// Arguments that move in pieces, or only one way.
#include <bit>
#include <numeric>
#include <par/file.hpp>
#include <random>

#include "memory/kinds.hpp"
#include "sim/faults.hpp"
#include "support/scratch_file.hpp"

namespace pieces {

using values = std::vector<int>;
using pinned_values = std::vector<int, par::pinned_allocator<int>>;

/// Large enough to be pinned, and under this limit to take dozens of pieces.
constexpr int count = 20011, bytes = count * sizeof(int);
constexpr std::size_t little_room = 32 << 10;

template <class Values = values>
Values counting(int size = count) {
  Values all(size);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

struct add {
  PAR_FN void operator()(int i, par::view<const int> a, par::view<const int> b, par::view<int> c) const {
    PAR_ASSERT(a[i] >= 0);
    c[i] = a[i] + b[i];
  }
};

bool is_doubled(const auto& found) {
  return std::ranges::equal(found, counting(), [](int each, int index) { return each == 2 * index; });
}

TEMPLATE_TEST_CASE("streamed vectors move once, and an output only back", "", values, pinned_values) {
  for (const std::size_t room : {little_room, SIZE_MAX}) {
    const memory_limit limit(room);
    const auto a = counting<TestType>();
    const values b = counting();
    TestType c(count, -1);
    const auto moved = transfers_of(
        [&] { par::for_each(count, add{}, par::streamed(a), par::streamed(b), par::streamed(par::overwrite(c))); });
    CHECK(is_doubled(c));
    CHECK(moved.bytes_to_device == (device_copies() ? 2 * bytes : 0));
    CHECK(moved.bytes_to_host == (device_copies() ? bytes : 0));
    CHECK(par::current_device().memory_held() == 0);
  }
}

struct double_into {
  par::view<const int> from;
  decltype(par::overwrite(par::view<int>())) to;
  PAR_FN void operator()(int i) const { to[i] = 2 * from[i]; }
};

TEST_CASE("an array that is overwritten is not uploaded, passed or captured") {
  const par::array<int> a(counting()), passed(values(count, -1)), captured(values(count, -1));
  a.prefetch();
  const auto moved = transfers_of([&] {
    par::for_each(count, add{}, a, a, par::overwrite(passed));
    par::for_each(count, double_into{a, par::overwrite(par::view<int>(captured))});
  });
  CHECK(moved.bytes_to_device == 0);
  CHECK(is_doubled(passed.to_vector()));
  CHECK(is_doubled(captured.to_vector()));
}

TEST_CASE("overwriting a slice keeps the rest") {
  const memory_limit limit(little_room);
  const values a = counting();
  for (const bool streams : {false, true}) {
    const par::array<int> c(values(2 * count, -1));
    const auto odd = par::overwrite(c.slice(1, 2 * count, 2)), front = par::overwrite(c.slice(0, count));
    streams ? par::for_each(count, add{}, a, a, par::streamed(odd)) : par::for_each(count, add{}, a, a, odd);
    CHECK(values{c[6], c[7]} == values{-1, 6});
    streams ? par::for_each(count, add{}, a, a, par::streamed(front)) : par::for_each(count, add{}, a, a, front);
    CHECK(values{c[7], c[count + 1], c[count + 2]} == values{14, -1, count + 1});
  }
}

TEST_CASE("what is current on the device is not streamed") {
  const par::array<int> a(counting()), c(count);
  par::for_each(count, add{}, a, a, c);
  const auto moved =
      transfers_of([&] { par::for_each(count, add{}, par::streamed(a), a, par::streamed(par::overwrite(c))); });
  CHECK(moved.bytes_to_device + moved.bytes_to_host == 0);
  CHECK(is_doubled(c.to_vector()));
}

struct add_neighbours {
  int halo;
  PAR_FN void operator()(int y, int x, par::view<const int, 2> from, par::view<int, 2> to) const {
    to(y, x) += from(y >= halo ? y - halo : y, x) + 3 * from(y + halo < from.extent(0) ? y + halo : y, x);
  }
};

TEST_CASE("pieces give what the whole gives, for any rows, halo, step and room") {
  std::minstd_rand random(7);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (int round = 0; round < 60; ++round) {
    const int rows = 1 + below(300), columns = 1 + below(20), halo = below(4) * below(4), step = 1 + below(3);
    const int first = below(rows), last = first + 1 + below(rows - first), spare = below(2);
    const par::range down = below(2) == 0 ? par::range(first, last, step) : par::range(last - 1, first - 1, -step);
    CAPTURE(rows, columns, halo, step, first, last, spare, down.first());
    values given = counting(rows * (columns + spare)), streamed = given, whole = given;
    const auto grid = [&](values& all) {
      return par::borrow(all).reshape(rows, columns + spare).slice(par::range(rows), par::range(columns));
    };
    const par::ndrange<2> space(down, par::range(columns));
    par::for_each(space, add_neighbours{halo}, grid(given), grid(whole));
    const memory_limit limit((8 + below(24)) << 10);
    par::for_each(space, add_neighbours{halo}, par::streamed(grid(given).read_only(), halo),
                  par::streamed(grid(streamed)));
    REQUIRE(streamed == whole);
  }
}

struct element {
  PAR_FN float operator()(int i, par::view<const float> all) const { return all[i]; }
};

TEST_CASE("a sum over a file four times the limit has the bits of a resident one") {
  // A GPU's pieces are whole chunks of its tree.
  const int size = par::current_device().is_gpu() ? 40'000'003 : 100'003;
  const scratch_file file;
  std::vector<float> samples(size);
  std::minstd_rand random(3);
  for (float& each : samples) each = static_cast<float>(random()) * 0x1p-31F - 0.4F;
  std::ranges::copy(samples, par::create_file<float>(file.path, size).data());
  const auto resident = std::bit_cast<unsigned>(par::sum<float>(size, element{}, samples));

  const memory_limit limit(size);
  float total = 0;
  const auto moved =
      transfers_of([&] { total = par::sum<float>(par::streamed(par::map_file<const float>(file.path))); });
  CHECK(std::bit_cast<unsigned>(total) == resident);
  if (device_copies()) CHECK(moved.bytes_to_device == size * par::index_t{sizeof(float)});
  CHECK(std::bit_cast<unsigned>(par::sum<float>(par::streamed(samples))) == resident);
  CHECK(std::bit_cast<unsigned>(par::sum<float>(size, element{}, par::streamed(samples))) == resident);
}

struct is_value {
  int sought;
  PAR_FN bool operator()(int i, par::view<const int> all) const { return all[i] == sought; }
};

struct count_last_digit {
  PAR_FN void operator()(int i, par::view<const int> all, par::accumulator<int> digits) const {
    digits[all[i] % 10] += 1;
  }
};

struct total_of_row {
  PAR_FN void operator()(par::team team, int y, par::view<const int, 2> table, par::view<int> totals) const {
    const int total = team.sum<int>(table.extent(1), [=](int x) { return table(y, x); });
    team.once([=] { totals[y] = total; });
  }
};

TEST_CASE("searches, counters and teams take streamed arguments") {
  const memory_limit limit(little_room);
  values a = counting(20000);
  CHECK(par::find_first(20000, is_value{19000}, par::streamed(a)) == 19000);

  const par::array<int> digits(10);
  par::for_each(20000, count_last_digit{}, par::streamed(a), par::accumulate(digits));
  CHECK(digits.to_vector() == values(10, 2000));

  values totals(2000);
  par::for_each(par::teams(2000), total_of_row{}, par::streamed(par::borrow(a).reshape(2000, 10)),
                par::streamed(par::overwrite(totals)));
  CHECK(std::ranges::equal(totals, counting(2000), [](int total, int y) { return total == 100 * y + 45; }));
}

struct weighted_item {
  PAR_FN float operator()(int row, int k, par::view<const float> weights, par::view<const float> items) const {
    return weights[row] * items[k];
  }
};

struct entry {
  PAR_FN float operator()(int y, int x, par::view<const float, 2> table) const { return table(y, x); }
};

TEST_CASE("sums of streamed lines and segments have the bits of resident ones") {
  constexpr int rows = 3000, columns = 13;
  std::vector<float> weights(rows), items(rows * columns);
  std::minstd_rand random(5);
  for (auto* all : {&weights, &items}) std::ranges::generate(*all, [&] { return 1e9F / static_cast<float>(random()); });
  values offsets(rows + 1);
  for (int row = 1; row <= rows; ++row) offsets[row] = offsets[row - 1] + static_cast<int>(random() % columns);
  const par::array<int> starts(offsets);
  const par::array<float> resident(rows), in_pieces(rows);

  // The weights have a row for each segment, so they stream. The items have not, so they are used whole.
  par::sum_into(resident, par::segments(starts), weighted_item{}, weights, items);
  par::sum_into(in_pieces, par::segments(starts), weighted_item{}, par::streamed(weights), par::streamed(items));
  CHECK(in_pieces.to_vector() == resident.to_vector());

  const auto table = [&] { return par::borrow(items).reshape(rows, columns); };
  par::sum_into(resident, par::along(1, par::ndrange(rows, columns)), entry{}, table());
  const memory_limit limit(2 * little_room);
  par::sum_into(in_pieces, par::along(1, par::ndrange(rows, columns)), entry{}, par::streamed(table()));
  CHECK(in_pieces.to_vector() == resident.to_vector());
}

TEST_CASE("a recording streams at each replay") {
  const memory_limit limit(little_room);
  const par::array<int> a(counting()), c(count);
  const par::graph twice =
      par::record([&] { par::for_each(count, add{}, par::streamed(a), par::streamed(c), par::streamed(c)); });
  twice.replay(2);
  CHECK(is_doubled(c.to_vector()));
}

TEST_CASE("a space that does not fit a streamed argument is an error that names both, and nothing runs") {
  const values a = counting(10);
  values c(12, -1);
  CHECK_THAT(failure_of([&] { par::for_each(12, add{}, par::streamed(a), a, c); }),
             mentions("12 first indices") && mentions("10 rows") && mentions("pieces.cpp"));
  CHECK_THAT(failure_of([&] { par::for_each(par::range(-1, 5), add{}, par::streamed(a), a, c); }), mentions("from -1"));
  CHECK_THAT(failure_of([&] { par::for_each(10, add{}, a, a, par::streamed(par::overwrite(c))); }),
             mentions("12 rows") && mentions("cannot write them all"));
  CHECK_THAT(failure_of([&] { (void)par::streamed(a, -1); }), mentions("halo cannot be -1"));
  CHECK(c == values(12, -1));
}

TEST_CASE("a streamed loop that fails names its index, and leaves its inputs") {
  const memory_limit limit(little_room);
  values a = counting(), c(count);
  a[15000] = -1;
  const values before = a;
  const auto run = [&] {
    par::for_each(count, add{}, par::streamed(a), par::streamed(a), par::streamed(par::overwrite(c)));
  };
  CHECK_THAT(failure_of<par::kernel_error>(run), mentions("index 15000"));
  CHECK(a == before);
  a[15000] = 15000;
  CHECK(failure_of(run).empty());
  CHECK(is_doubled(c));
}

TEST_CASE("a fault at any step of a pipeline is an error, and the next one works", "[sim]") {
  namespace sim = par::detail::sim;
  const memory_limit limit(little_room);
  const values a = counting(2000);
  for (const auto kind : {sim::operation::allocation, sim::operation::copy, sim::operation::launch}) {
    for (long number = 1;; ++number) {
      values c(2000, -1);
      const auto run = [&] { par::for_each(2000, add{}, par::streamed(a), par::streamed(a), par::streamed(c)); };
      sim::inject_fault(kind, number);
      const std::string message = failure_of(run);
      if (!sim::clear_fault()) break;
      CAPTURE(number, message);
      CHECK((!message.empty() || c.back() == 3998));
      CHECK(failure_of(run).empty());
      CHECK(c.back() == 3998);
      CHECK(par::simulator().memory_held() == 0);
    }
  }
}

TEST_CASE("pinned vectors grow, copy and fail as others do") {
  pinned_values grown;
  for (int k = 0; k < count; ++k) grown.push_back(k);
  pinned_values copy = grown;
  par::for_each(count, add{}, grown, grown, copy);
  CHECK(is_doubled(copy));
  CHECK_THROWS_AS(copy.reserve(std::size_t{1} << 60), std::bad_alloc);
}

}  // namespace pieces
