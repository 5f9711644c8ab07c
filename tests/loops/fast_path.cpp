// No result depends on whether a loop took the fast path. Loops are long and repeated, so that a GPU tries each shape.
#include <numeric>

#include "gpu/planned_work.hpp"
#include "support/support.hpp"

namespace fast_path {

int length() { return par::current_device().is_gpu() ? 3000001 : 1001; }
int repeats() { return par::current_device().is_gpu() ? 16 : 2; }

/// Wrong if the compiler believes that the two cannot overlap.
template <class First, class Second>
struct chain {
  First first;
  Second second;
  PAR_FN void operator()(int i) const {
    first[i] = 1;
    second[i] += 2;
    first[i] *= 5;
  }
};

struct indirect {
  int* target;
};

bool all_are(const par::array<int>& values, int wanted) { return values.to_vector() == std::vector(length(), wanted); }

/// The most that any of the tuner's trials has relied on.
template <class Body>
par::detail::proof best_proof_for(const Body& body) {
  auto best = par::detail::proof::none;
  for (int launch = 0; launch < repeats(); ++launch) {
    par::for_each(length(), body);
    best = std::max(best, par::detail::gpu::last_proof_used);
  }
  return best;
}

TEST_CASE("a GPU takes the fast path just where the arrays allow it", "[gpu]") {
  using par::detail::proof;
  using views = chain<par::view<int>, par::view<int>>;
  const par::array<int> a(length()), b(length() + 1);
  CHECK(best_proof_for(views{a, b}) == proof::regular);
  CHECK(all_are(a, 5));
  CHECK(best_proof_for(views{a, b.slice(1, b.size())}) == proof::independent);
  CHECK(best_proof_for(views{a, a}) == proof::none);
}

TEST_CASE("two handles of one array see each other's writes") {
  const par::array<int> a(length());
  for (int launch = 0; launch < repeats(); ++launch) {
    par::for_each(length(), chain<par::array<int>, par::view<int>>{a, a});
    CHECK(all_are(a, 15));
  }
}

TEST_CASE("a pointer into an array, captured or stored, sees the handle's writes") {
  const par::array<int> a(length());
  const par::array<indirect> table(1);
  for (int launch = 0; launch < repeats(); ++launch) {
    par::for_each(1, [=] __device__(int) { table[0].target = a.data(); });
    par::for_each(length(), [=] __device__(int i) { chain<par::array<int>, int*>{a, table[0].target}(i); });
    CHECK(all_are(a, 15));
    if (on_simulator()) continue;
    par::for_each(length(), chain<par::array<int>, int*>{a, table.get(0).target});
    CHECK(all_are(a, 15));
  }
}

struct add_bytes {
  PAR_FN void operator()(int i, par::view<const std::uint8_t> a, par::view<std::uint8_t> b) const { b[i] += a[i]; }
};

TEST_CASE("slices work at any start and step") {
  const auto from = par::arange<std::uint8_t>(2 * length() + 40);
  for (const auto& [start, step] : std::vector<std::pair<int, int>>{{0, 1}, {1, 1}, {4, 1}, {16, 1}, {16, 2}}) {
    const par::array<std::uint8_t> to(length() + 40);
    for (int launch = 0; launch < repeats(); ++launch) {
      par::for_each(length(), add_bytes{}, from.slice(start, from.size(), step), to.slice(start, to.size()));
    }
    std::vector<std::uint8_t> wanted(length() + 40);
    for (int i = 0; i < length(); ++i) wanted[start + i] = static_cast<std::uint8_t>(repeats() * (start + i * step));
    CHECK((to.to_vector() == wanted));
  }
}

TEST_CASE("windows made inside a body may be misaligned") {
  const int side = par::current_device().is_gpu() ? 2048 : 32;
  const auto from = par::arange<int>(side * side).reshape(side, side);
  const par::array<int, 2> to(side, side);
  for (int launch = 0; launch < repeats(); ++launch) {
    par::for_each(par::ndrange(side, side - 1), [=]
                  __device__(int y, int x) { to(y, x) += from.row(y).slice(1, side)[x] - from.transposed()(x, y); });
  }
  std::vector<int> wanted(to.size(), repeats());
  for (int y = 0; y < side; ++y) wanted[y * side + side - 1] = 0;
  CHECK((to.to_vector() == wanted));
}

TEST_CASE("every shape of block visits each cell of three odd axes once") {
  const int side = par::current_device().is_gpu() ? 127 : 7;
  const par::array<int, 3> visits(side + 2, side, side - 2);
  for (int launch = 0; launch < repeats(); ++launch)
    par::for_each(visits.shape(), [=] PAR_FN(int z, int y, int x) { ++visits(z, y, x); });
  CHECK(visits.to_vector() == std::vector(visits.size(), repeats()));
}

TEST_CASE("each loop of a long chain sees all of the one before") {
  for (const int size : {700, length()}) {
    auto from = par::arange<int>(size);
    par::array<int> to(size);
    const int steps = 20 * repeats();
    for (int step = 0; step < steps; ++step) {
      par::for_each(size, [=] __device__(int i) { to[i] = from[size - 1 - i] + 1; });
      std::swap(from, to);
    }
    std::vector<int> wanted(size);
    std::iota(wanted.begin(), wanted.end(), steps);
    CHECK((from.to_vector() == wanted));
  }
}

}  // namespace fast_path
