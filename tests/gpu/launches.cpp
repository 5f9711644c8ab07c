// Which kernel a launch picks, and what it costs.
#include <cstdlib>

#include "fake_gpu.hpp"

namespace launches {
thread_local long allocations = 0;
}

PAR_DETAIL_OUT_OF_LINE void* operator new(std::size_t bytes) {
  ++launches::allocations;
  if (void* const block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
PAR_DETAIL_OUT_OF_LINE void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
PAR_DETAIL_OUT_OF_LINE void operator delete(void* block) noexcept { std::free(block); }
PAR_DETAIL_OUT_OF_LINE void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

namespace launches {

using fake::state;
constexpr int size = 1 << 18;

template <class Body>
std::string settled_kernel(const Body& body) {
  for (int launch = 0; launch < 40; ++launch) fake::for_each(size, body);
  return fake::last_kernel();
}

TEST_CASE("the tuner finds the fastest kernel, and launches each loop once") {
  const par::array<float> a(size), b(size), c(size);
  for (const std::string fastest : {"plain", "striped", "wide2", "wide4", "wide16"}) {
    const auto guard = par::use(fake::new_gpu());
    state.kernel_milliseconds[fake::kernel_number(fastest)] = 0.9F;
    CHECK(settled_kernel(fake::add{a, b, c}) == fastest);
    CHECK(state.launches == 40);
    CHECK(state.timings > 0);
  }
}

TEST_CASE("with PAR_TUNE=0, a loop keeps its first shape and nothing is timed", "[.][untuned]") {
  const auto guard = par::use(fake::new_gpu());
  state.kernel_milliseconds[fake::kernel_number("plain")] = 0.1F;
  const fake::add body{par::array<float>(size), par::array<float>(size), par::array<float>(size)};
  CHECK(settled_kernel(body) == "wide4");
  CHECK(state.timings == 0);
}

template <int Which>
struct own_add : fake::add {};

TEST_CASE("a loop whose indices all run at once is tuned only if it takes long") {
  const auto guard = par::use(fake::new_gpu());
  const fake::add arrays{par::array<float>(4000), par::array<float>(4000), par::array<float>(4000)};
  state.kernel_milliseconds[fake::kernel_number("wide1")] = 0.5F;
  for (int launch = 0; launch < 40; ++launch) fake::for_each(4000, own_add<0>{arrays});
  CHECK(fake::last_kernel() == "wide1");

  state.timings = 0;
  state.kernel_milliseconds[fake::kernel_number("plain")] = 0.005F;
  for (int launch = 0; launch < 40; ++launch) fake::for_each(4000, own_add<1>{arrays});
  CHECK((fake::last_kernel() == "plain" && state.timings == 1));
}

TEST_CASE("a region runs on a card that holds fewer blocks than it says") {
  const auto guard = par::use(fake::new_gpu(100));
  state.most_resident = 30;
  fake::region<1>();
  CHECK(state.grids == std::vector{25U});
}

TEST_CASE("the tuner stops narrowing a region at the first step that loses") {
  for (const bool is_heavy : {true, false}) {
    const auto guard = par::use(fake::new_gpu(100));
    state.needs_every_block = is_heavy;
    for (int launch = 0; launch < 30; ++launch) fake::region<2>();
    CHECK(std::ranges::min(state.grids) == (is_heavy ? 25 : 1));
  }
}

TEST_CASE("the tuner does not wait for timings") {
  const auto guard = par::use(fake::new_gpu());
  state.events_arrive = false;
  state.kernel_milliseconds[fake::kernel_number("plain")] = 0.1F;
  const par::array<float> a(size), b(size), c(size);
  CHECK(settled_kernel(fake::add{a, b, c}) == "wide4");
  state.events_arrive = true;
  CHECK(settled_kernel(fake::add{a, b, c}) == "plain");
}

TEST_CASE("the fast path needs its proof") {
  const auto guard = par::use(fake::new_gpu());
  state.kernel_milliseconds = {{fake::kernel_number("wide4"), 0.1F}, {fake::kernel_number("striped"), 0.5F}};
  const par::array<float> a(2 * size), b(size), c(size);
  const auto front = a.slice(0, size), back = a.slice(size, 2 * size);
  CHECK(settled_kernel(fake::add{front, back, c}) == "wide4");
  CHECK(settled_kernel(fake::add{a.slice(1, size + 1), b, c}) == "striped");
  CHECK(settled_kernel(fake::add{a, b, a}) == "plain");
  CHECK(settled_kernel([x = a.read_only(), y = a.read_only(), c](int i) { c[i] = x[i] + y[i]; }) == "wide4");
  CHECK(settled_kernel([pointers = par::array<float*>(size), c](int i) { c[i] = *pointers[i]; }) == "plain");
}

TEST_CASE("a steady launch allocates nothing, and makes one driver call") {
  const auto guard = par::use(fake::new_gpu());
  const fake::add body{par::array<float>(size), par::array<float>(size), par::array<float>(size)};
  for (const int count : {1000, size}) {
    long calls = 0, allocated = 0;
    for (int launch = 0; launch < 50; ++launch) {
      calls = state.calls, allocated = allocations;
      fake::for_each(count, body);
      calls = state.calls - calls, allocated = allocations - allocated;
    }
    CHECK(calls == 1);
    CHECK(allocated == 0);
  }
}

TEST_CASE("a replay packs many rounds into one graph") {
  const auto guard = par::use(fake::new_gpu());
  const fake::add body{par::array<float>(8), par::array<float>(8), par::array<float>(8)};
  par::record([&] { fake::for_each(8, body); }).replay(1024);
  CHECK(state.launches == 0);
  CHECK(state.graph_launches == 8);
}

TEST_CASE("a loop that a plain compiler built takes the CPU") {
  const auto guard = par::use(fake::new_gpu());
  CHECK(par::arange<int>(3)[2] == 2);
  CHECK(state.launches == 0);
}

}  // namespace launches
