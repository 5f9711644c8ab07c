// Borrowed rows with gaps between them.
#include <numeric>
#include <random>

#include "kinds.hpp"

namespace borrowing {

struct pixel {
  std::uint8_t b, g, r;
};

void brighten(const par::view<pixel, 2>& image) {
  par::for_each(image.shape(), [=] __device__(int y, int x) { image(y, x).g += 1; });
}

TEST_CASE("any pitch changes the rows, and leaves what is between them to its owner") {
  std::mt19937 random(8);
  for (int round = 0; round < 60; ++round) {
    const std::size_t height = 1 + random() % 5, width = 1 + random() % 9, pitch = 3 * width + random() % 8;
    CAPTURE(height, width, pitch);
    std::vector<std::uint8_t> bytes((height - 1) * pitch + 3 * width, 10), wanted = bytes;
    {
      const auto image = par::borrow(reinterpret_cast<pixel*>(bytes.data()), par::ndrange(height, width), pitch);
      brighten(image);
      for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (at % pitch >= 3 * width) bytes[at] = wanted[at] = 99;
        wanted[at] += at % pitch < 3 * width && at % pitch % 3 == 1 ? 1 : 0;
      }
      image.flush();
      REQUIRE(bytes == wanted);
      // After flush() the owner may change it, and the view sees that.
      bytes.back() = wanted.back() = 77;
      CHECK(image.get(height - 1, width - 1).r == 77);
      brighten(image);
      for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) ++wanted[y * pitch + 3 * x + 1];
      }
    }
    REQUIRE(bytes == wanted);
  }
}

TEST_CASE("only a region's own bytes move, and the host sees it in place") {
  std::vector<int> frame(100 * 100);
  const auto region = par::borrow(&frame[1010], par::ndrange(20, 5), 100 * sizeof(int));
  const auto moved = bytes_moved_by([&] {
    add(region, region);
    CHECK(&region(2, 3) == &frame[1213]);
  });
  CHECK(moved == (par::current_device() == par::cpu() ? 0 : 2 * 20 * 5 * 4));
  CHECK(std::accumulate(frame.begin(), frame.end(), 0) == 100);
}

TEST_CASE("regions may lie side by side or one inside another, but may not partly overlap") {
  std::vector<int> frame(3 * 4);
  const auto columns = [&](int first, int count) { return par::borrow(&frame[first], par::ndrange(3, count), 16); };
  {
    const auto left = columns(0, 2), right = columns(2, 2);
    add(left, right);
    add(right, left);
    add(columns(3, 1), columns(0, 1));
    CHECK_THAT(failure_of([&] { static_cast<void>(columns(1, 2)); }), mentions("partly overlaps"));
    CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow(&frame[1], 4)); }), mentions("partly overlaps"));
  }
  CHECK(frame == std::vector{1, 1, 2, 4, 1, 1, 2, 4, 1, 1, 2, 4});
}

TEST_CASE("the same awkward rows borrowed twice are one array") {
  std::vector<std::uint8_t> bytes(14);
  const auto rows = [&] { return par::borrow(reinterpret_cast<pixel*>(bytes.data()), par::ndrange(2, 2), 8); };
  const auto first = rows();
  brighten(first);
  brighten(rows());
  CHECK(first(1, 1).g == 2);
}

TEST_CASE("a bad pitch or address is named") {
  std::vector<int> values(16);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow(values.data(), par::ndrange(2, 4), 8)); }),
             mentions("one row is 16 bytes") && mentions("not elements"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow(values.data(), par::ndrange(2, 4), -16)); }),
             mentions("pitch of -16"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow(values.data(), par::ndrange(9, 4), INT64_MAX - 3)); }),
             mentions("can address"));
  auto* const odd = reinterpret_cast<int*>(reinterpret_cast<char*>(values.data()) + 1);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow(odd, 2)); }), mentions("alignment"));
  CHECK(par::borrow(static_cast<int*>(nullptr), par::ndrange(0, 4), 0).empty());
}

TEST_CASE("a write inside two read-only borrows is refused, and inside one it is seen") {
  std::vector<int> values(100, 1);
  const auto left = par::borrow(std::as_const(values).data(), 60);
  const auto right = par::borrow(std::as_const(values).data() + 40, 60);
  CHECK_THAT(failure_of([&] { par::borrow(values.data() + 45, 10).fill(5); }), mentions("borrow the whole once"));
  par::borrow(values.data() + 5, 10).fill(5);
  CHECK(par::sum<int>(left) == 100);
  CHECK(par::sum<int>(right) == 60);
}

TEST_CASE("among many borrows of every length, each finds just the one that it lies in") {
  std::vector<int> values(5050);
  std::vector<par::view<int>> parts;
  for (int length = 1, first = 0; length <= 100; first += length++)
    parts.push_back(par::borrow(&values[first], length));
  for (int length = 1, first = 0; length < 100; first += length++) {
    int* const last = &values[first + length - 1];
    CHECK(reference_of(par::borrow(last, 1)).owner == reference_of(parts[length - 1]).owner);
    CHECK_THROWS_AS(par::borrow(last, 2), par::error);
  }
}

}  // namespace borrowing
