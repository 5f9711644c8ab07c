// Objects that go to a loop by reference, and vectors of objects.
#include <functional>
#include <mutex>
#include <par/algorithms.hpp>
#include <random>
#include <string>
#include <thread>

#include "memory/kinds.hpp"

namespace objects {

constexpr int count = 20'000;

/// Whether this device learns which members a body uses.
bool has_probes() {
#if defined(__NVCC__)
  return par::current_device().is_gpu();
#else
  return false;
#endif
}

struct model {
  std::string name = "a name that is too long for a small string";
  std::mutex lock;
  std::vector<int> log{1, 2, 3};
  par::vector<int> fields[20];
  par::array<int, 2> table = par::array<int, 2>(3, 5);
  par::view<const int> odd = par::arange<int>(2 * count).slice(1, 2 * count, 2);
  par::vector<int> unused;
  mutable par::vector<int> cache = par::vector<int>(4);
  int scale = 2, moves = 0;
  bool is_on = true;

  model() {
    for (int k = 0; k < 20; ++k) fields[k].assign(count, k);
  }

  PAR_FN int& first(int i) { return fields[0][i]; }
  PAR_FN void add(int i) { first(i) += is_on ? scale * std::as_const(fields[3])[i] : 0; }
  PAR_FN void fill(int y, int x, int base) { table(y, x) = base + odd[y * 5 + x]; }
  PAR_FN int total_at(int i) const { return fields[0][i] + fields[i % 20][i]; }
  void step() { par::for_each(count, par::fn<&model::add>, std::ref(*this)); }
};

TEST_CASE("a body sees an object as it was at the call, and reaches its vectors, arrays and views") {
  model m;
  const std::scoped_lock held(m.lock);
  for (m.scale = 1; m.scale <= 10; ++m.scale) m.step();
  par::for_each(m.table.shape(), par::fn<&model::fill>, std::ref(m), 100);
  CHECK(par::sum<int>(count, par::fn<&model::total_at>, std::cref(m)) == count * 165 + count / 20 * (165 + 190));
  CHECK((m.fields[0] == par::vector<int>(count, 165) && m.table(2, 4) == 129 && m.log.size() == 3));
}

TEST_CASE("steady steps move nothing, and neither does reading what no loop has written") {
  model m;
  m.step();
  const auto moved = transfers_of([&] {
    for (int step = 0; step < 10; ++step) m.step();
    if (has_probes()) CHECK((std::as_const(m).fields[3][5] == 3 && m.fields[7][5] == 7));
  });
  CHECK(moved.bytes_to_device + moved.bytes_to_host == 0);
  // The two fields that the loop uses, and the array behind `odd`.
  if (has_probes()) CHECK(par::current_device().memory_held() < 5 * count * sizeof(int));
  CHECK(m.fields[0].back() == 66);
}

struct fields {
  par::array<int> a, b, others[30];
};

TEST_CASE("a large captured struct leaves the arrays that its body does not use where they are") {
  fields all{par::arange<int>(count), par::array<int>(count), {}};
  for (auto& each : all.others) each = par::array<int>(std::vector<int>(count, 1));
  const auto moved = transfers_of([&] {
    par::for_each(count, [=] __device__(int i) { all.b[i] = 2 * all.a[i]; });
    CHECK(all.others[4][7] == 1);
  });
  if (has_probes()) CHECK(moved.bytes_to_device + moved.bytes_to_host == 0);
  CHECK(all.b[count - 1] == 2 * (count - 1));
}

struct operands {
  par::vector<int> totals{0, 5, 0}, terms{7};
  alignas(8) int step = 3;
  alignas(8) int expected = 5;
  alignas(8) int desired = 9;
};

TEST_CASE("a member that is only an atomic's operand reaches the body") {
  operands all;
  const auto body = [] __device__(int /*i*/, operands& self) {
    par::atomic_add(self.totals[0], self.step);
    par::atomic_cas(self.totals[1], self.expected, self.desired);
    par::atomic_add(self.totals[2], self.terms[0]);
  };
  par::for_each(10, body, std::ref(all));
  CHECK((all.totals[0] == 30 && all.totals[1] == 9 && all.totals[2] == 70));
}

TEST_CASE("a member that is used only where two indices differ reaches the body") {
  operands all;
  const auto body = [] __device__(int y, int x, operands& self) {
    if (y != x) par::atomic_add(self.totals[0], self.step * self.terms[0]);
  };
  par::for_each(par::ndrange(3, 3), body, std::ref(all));
  CHECK(all.totals[0] == 6 * 21);
}

struct large {
  par::vector<int> out = par::vector<int>(700);
  int table[700] = {};
};

TEST_CASE("a write to a member that is no element is an error, in a small object or a large one") {
  model m;
  const auto set = [] __device__(int i, model& self) { i == 7 ? self.moves = 5 : self.first(i) = 1; };
  const auto add = [] __device__(int i, model& self) { return i == 7 ? par::atomic_add(self.moves, 1) : 0; };
  CHECK_THAT(failure_of([&] { par::for_each(10, set, std::ref(m)); }),
             mentions("writes a member") && mentions("objects.cpp"));
  CHECK_THAT(failure_of([&] { (void)par::sum<int>(10, add, std::ref(m)); }), mentions("writes a member"));

  large big;
  big.table[699] = 3;
  const auto copy = [] __device__(int i, large& self, int changed) {
    self.out[i] = self.table[i];
    if (i == changed) self.table[i] = -1;
  };
  par::for_each(700, copy, std::ref(big), -1);
  CHECK((big.out[699] == 3 && big.out[698] == 0));
  CHECK_THAT(failure_of([&] { par::for_each(700, copy, std::ref(big), 650); }), mentions("writes a member"));
}

TEST_CASE("a write to a mutable vector of a const object arrives, and the simulator asks for std::ref") {
  model m;
  const std::string failure = failure_of([&] {
    par::for_each(4, [] __device__(int i, const model& self) { self.cache[i] = i; }, std::cref(m));
    if (!on_simulator()) CHECK(m.cache[3] == 3);
  });
  CHECK((on_simulator() ? failure.find("mutable") != std::string::npos : failure.empty()));
}

struct particles {
  par::vector<int> x = par::vector<int>(count, 1);
  int speed = 1;
  PAR_FN void move(int i) { x[i] += speed; }
  void step() { par::for_each(x.size(), par::fn<&particles::move>, std::ref(*this)); }
};

TEST_CASE("an object may be moved, resized or destroyed while its loop is queued") {
  auto first = std::make_unique<particles>();
  first->step();
  particles second = std::move(*first);
  first.reset();
  second.step();
  second.x.resize(2 * count, 10);
  second.step();
  particles(second).step();
  CHECK((second.x.front() == 4 && second.x.back() == 11));
}

TEST_CASE("a recording keeps an object as it was at each call, and outlives it") {
  auto p = std::make_unique<particles>();
  const par::view<int> x = p->x;
  const par::graph steps = par::record([&] { p->step(), p->speed = 10, p->step(); });
  p.reset();
  par::record([&] { steps.replay(2); }).replay(150);
  CHECK(x[count - 1] == 3301);
}

TEST_CASE("the device that chooses takes objects") {
  particles p;
  p.x.resize(par::current_device().is_gpu() ? 400 * count : count, 1);
  const auto guard = par::use(par::automatic());
  for (int step = 0; step < 30; ++step) p.step();
  CHECK((p.x.front() == 31 && p.x.back() == 31));
}

TEST_CASE("threads share a const object") {
  const particles shared{};
  std::array<int, 4> totals{};
  {
    std::vector<std::jthread> threads;
    const auto at = [] __device__(int i, const particles& self) { return self.x[i]; };
    threads.reserve(totals.size());
    for (int& total : totals)
      threads.emplace_back([&] { total = shared.x[0] + par::sum<int>(count, at, std::cref(shared)); });
  }
  CHECK(totals == std::array{count + 1, count + 1, count + 1, count + 1});
}

/// The number lies on the first word of an array that has ended, and the array's other words are still there.
union overlay {
  overlay() : ended(10) {}
  ~overlay() {}  // NOLINT(modernize-use-equals-default): a default would be deleted
  par::array<int> ended;
  long long number;
};

TEST_CASE("the bytes that an array leaves behind are not taken for a member") {
  overlay both;
  [[maybe_unused]] const par::array<int> alive = both.ended;
  std::destroy_at(&both.ended);
  both.number = 4;
  CHECK(par::sum<int>(
            1, [] __device__(int, const overlay& self) { return self.number == 4 ? 1 : 0; }, std::cref(both)) == 1);
}

struct node {
  par::vector<node> children;
  par::vector<std::pair<char, double>> weights;
  int id = 0;
  double total = 0;
};

node random_node(std::minstd_rand& random, int depth) {
  node made{{}, par::vector<std::pair<char, double>>(random() % 4, {'w', 1.0}), static_cast<int>(random() % 100)};
  for (auto left = depth > 0 ? random() % 4 : 0; left > 0; --left)
    made.children.push_back(random_node(random, depth - 1));
  return made;
}

struct weigh {
  PAR_FN void operator()(int k, par::vector<node>& all) const {
    for (node& child : all[k].children) {
      for (auto& grandchild : child.children) grandchild.id += child.id;
      for (std::size_t w = 0; w < child.weights.size(); ++w) all[k].total += child.weights[w].second += child.id;
    }
  }
};

bool are_equal(const node& one, const node& other) {
  return one.id == other.id && one.total == other.total && one.weights == other.weights &&
         std::ranges::equal(one.children, other.children, are_equal);
}

TEST_CASE("vectors nest to any depth, move once while unchanged, and survive eviction") {
  std::minstd_rand random(4);
  par::vector<node> ours;
  for (int k = 0; k < (on_simulator() ? 500 : 30'000); ++k) ours.push_back(random_node(random, 2));
  par::vector<node> serial = ours;
  const auto step = [&] {
    par::for_each(ours.size(), weigh{}, std::ref(ours));
    for (int k = 0; k < std::ssize(serial); ++k) weigh{}(k, serial);
  };
  step();
  const auto moved = transfers_of(step);
  CHECK(moved.bytes_to_device + moved.bytes_to_host == 0);
  for (auto* each : {&ours, &serial}) (*each)[3].children.resize(40, (*each)[4]);
  step();
  {
    const memory_limit limit(1);
    step();
  }
  step();
  CHECK(std::ranges::equal(std::as_const(ours), serial, are_equal));
}

struct scale_rows {
  PAR_FN void operator()(int y, par::vector<par::vector<int>>& rows) const {
    for (int& each : rows[y]) each *= 2;
  }
};

TEST_CASE("an inner vector may have loops of its own, but no view while the outer one has a loop") {
  par::vector<par::vector<int>> rows(3, {3, 1, 2});
  par::sort(rows[1]);
  par::for_each(3, scale_rows{}, std::ref(rows));
  CHECK(par::sum<int>(std::as_const(rows)[1]) == 12);
  par::for_each(3, scale_rows{}, std::ref(rows));
  CHECK(std::as_const(rows)[1] == par::vector{4, 8, 12});
  if (par::current_device() == par::cpu()) return;
  [[maybe_unused]] const par::view<const int> kept = std::as_const(rows)[1];
  CHECK_THAT(failure_of([&] { par::for_each(3, scale_rows{}, std::ref(rows)); }), mentions("let the view end"));
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("a body cannot change a vector's size") {
  model m;
  par::vector<par::vector<int>> rows(2, {1});
  rows[0].reserve(10);
  const auto says_so = mentions("resizes a par::vector");
  CHECK_THAT(failure_of([&] { par::for_each(1, [](int, model& self) { self.unused.push_back(1); }, std::ref(m)); }),
             says_so);
  CHECK_THAT(failure_of([&] { par::for_each(1, [](int, auto& all) { all[0].push_back(1); }, std::ref(rows)); }),
             says_so);
  CHECK_THAT(failure_of([&] { par::for_each(1, [](int, auto& all) { all[0].swap(all[1]); }, std::ref(rows)); }),
             says_so);
  CHECK((m.unused.empty() && rows[0].size() == 1));
}

struct shape {
  virtual ~shape() = default;
};
struct circle : shape {
  int radius = 1;
};

TEST_CASE("the base of an object with virtual functions is refused") {
  circle whole;
  CHECK_THAT(failure_of([&] { par::for_each(1, [](int, shape&) {}, std::ref<shape>(whole)); }),
             mentions("only the base"));
}

TEST_CASE("the simulator names races, bad indices and host memory in objects", "[sim]") {
  model m;
  par::vector<par::vector<int>> rows(2, {1});
  const auto report = [](const auto& body, auto& object) {
    return failure_of([&] { par::for_each(2, body, std::ref(object)); });
  };
  CHECK_THAT(report([](int i, model& self) { self.first(0) += i + 1; }, m), mentions("a race"));
  CHECK_THAT(report([](int i, model& self) { self.unused[i] = 1; }, m), mentions("out of bounds"));
  CHECK_THAT(report([](int i, auto& all) { all[1][0] += i + 1; }, rows), mentions("a race"));
  CHECK_THAT(report([](int i, auto& all) { all[0][i] = 1; }, rows), mentions("out of bounds"));
  CHECK_THAT(report([&](int i, model&) { m.cache[i] = 1; }, m), mentions("not by reference"));
#if !defined(_WIN32)
  CHECK_THAT(report([](int i, model& self) { self.cache[i] = self.log[i]; }, m),
             mentions("Make that member a par::vector"));
#endif
}
#endif

}  // namespace objects
