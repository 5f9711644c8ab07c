// Arrays make room for each other under the library's own limit.
#include <fstream>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/support.hpp"

namespace memory_pressure {

struct add_to {
  par::array<int> to;
  par::array<const int> from;
  PAR_FN void operator()(int i) const { to[i] += from[i] + 1; }
};

void add(const par::array<int>& to, const par::array<int>& from) { par::for_each(to.size(), add_to{to, from}); }

constexpr int count = 1024, bytes = count * sizeof(int);
constexpr par::memory mirrored = par::memory::mirrored;

TEST_CASE("the array that was used longest ago moves out, and comes back", "[device]") {
  const memory_limit limit(2 * bytes);
  const par::array<int> a(count, mirrored), b(count, mirrored), c(count, mirrored);
  add(a, a);
  add(b, b);
  add(a, a);
  CHECK(transfers_of([&] { add(c, c); }).bytes_to_host == bytes);
  CHECK(transfers_of([&] { add(a, a); }).bytes_to_device == 0);
  CHECK(transfers_of([&] { add(b, b); }).bytes_to_device == bytes);
  CHECK(par::current_device().memory_held() == 2 * bytes);
  CHECK(std::vector{a[5], b[5], c[5]} == std::vector{7, 3, 1});
}

TEST_CASE("a loop whose own arrays do not fit still runs, and they move in once there is room", "[device]") {
  const par::array<int> a(std::vector(count, 1), mirrored), b(std::vector(count, 10), mirrored);
  for (const int room : {0, bytes}) {
    const memory_limit limit(room);
    add(a, b);
    CHECK(par::current_device().memory_held() == static_cast<std::size_t>(room));
  }
  add(a, b);
  CHECK(par::current_device().memory_held() == 2 * bytes);
  CHECK(a.to_vector() == std::vector(count, 34));
}

TEST_CASE("out_of_memory gives the bytes wanted, held and free, and later work goes on") {
  const par::array<int> kept{1}, huge(par::index_t{1} << 48);
  CHECK_THAT(failure_of<par::out_of_memory>([&] { add(kept, huge.named("huge")); }),
             mentions("1 PiB wanted") && mentions("held") && mentions("free") && mentions("\"huge\"") &&
                 mentions("memory_pressure.cpp"));
  add(kept, kept);
  CHECK(kept[0] == 3);
}

TEST_CASE("a million launches with short-lived arrays keep memory flat", "[.][million]") {
  const auto resident_pages = [] {
    long total = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident;
  };
  const par::array<int> total(4);
  const auto launch = [&](int times) {
    for (int done = 0; done < times; ++done) add(total, par::array<int>(count + done % 1000));
    par::synchronize();
  };
  launch(50000);
  const long pages = resident_pages();
  const std::size_t free = par::current_device().memory_free();
  launch(1000000);
  CHECK(total.get(0) == 1050000);
  CHECK(par::current_device().memory_held() <= bytes);
  CHECK(par::current_device().memory_free() + (64 << 20) > free);
  CHECK(resident_pages() < pages + 1024);
}

TEST_CASE("lowering the limit moves idle arrays out at once, the oldest first", "[device]") {
  const par::array<int> older(256, par::memory::mirrored), newer(256, par::memory::mirrored);
  older.fill(1);
  newer.fill(2);
  const memory_limit limit(1024);
  CHECK(par::current_device().memory_held() == 1024);
  CHECK(transfers_of([&] { CHECK(older.get(0) == 1); }).bytes_to_host == 0);
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("a borrow that ends while another thread moves it out has its results", "[sim]") {
  const memory_limit limit(6000);
  static std::atomic<bool> is_moving;
  is_moving = false;
  std::vector<int> mine(1000, 1);
  std::jthread other;
  {
    const auto borrowed = par::borrow(mine);
    // It runs on the other thread, when that one needs the room.
    par::for_each(1, [=](int) {
      is_moving = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      borrowed[5] += 1;
    });
    other = std::jthread([] {
      par::array<int>(1000).fill(7);
      is_moving = true;
    });
    while (!is_moving) std::this_thread::yield();
  }
  CHECK(mine[5] == 2);
}
#endif

}  // namespace memory_pressure
