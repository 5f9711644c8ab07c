// Graphs of objects in loops.
#include <array>
#include <memory>
#include <random>
#include <thread>

#include "launch/term.hpp"
#include "support/support.hpp"

namespace sharing {

struct constant : term {
  explicit constant(int value) : value(value) {}
  PAR_FN int at(int /*x*/) const override { return value; }
  int value;
};

struct named {
  virtual ~named() = default;
  PAR_FN virtual int rank() const { return 1; }
#if __cpp_lib_constexpr_vector
  std::string name = "a name that is too long to lie in the string itself";
#endif
};

/// Its `term` does not start the object.
struct choice : named, virtual term {
  choice(term_ptr even, term_ptr odd) : even(std::move(even)), odd(std::move(odd)) {}
  PAR_FN int at(int x) const override {
    const term_ptr next = x % 2 == 0 ? even : odd;
    return rank() + (next ? next->at(x / 2) : 0);
  }
  PAR_FN int rank() const override { return 2; }
  term_ptr even, odd;
#if __cpp_lib_constexpr_vector
  std::vector<int> notes{1, 2};
#endif
};

struct total : term {
  PAR_FN int at(int x) const override {
    int sum = 0;
    for (const term_ptr& part : parts) sum += part->at(x);
    for (const int each : extras) sum += each;
    return sum;
  }
  par::vector<term_ptr> parts;
  par::vector<int> extras;
};

constexpr int samples = 64;

struct evaluate {
  PAR_FN int operator()(int x, const term_ptr& root) const { return root->at(x); }
};

std::int64_t by_loop(const term_ptr& root) { return par::sum<std::int64_t>(samples, evaluate{}, root); }

std::int64_t by_host(const term_ptr& root) {
  std::int64_t sum = 0;
  for (int x = 0; x < samples; ++x) sum += root->at(x);
  return sum;
}

par::shared_ptr<total> many_constants(int count = 2000) {
  auto all = par::make_shared<total>();
  for (int k = 0; k < count; ++k) all->parts.push_back(par::make_shared<constant>(k % 2000));
  return all;
}

TEST_CASE("a loop sees every random change to a graph") {
  for (const int ballast : {0, 500}) {
    std::mt19937 random(ballast);
    const auto root = par::make_shared<total>();
    root->parts = {many_constants(ballast)};
    // Each points only to earlier ones, so there is no cycle.
    std::vector<term_ptr> all{par::make_shared<constant>(1)};
    for (int step = 0; step < 150; ++step) {
      const std::size_t some = random() % all.size();
      const auto earlier = [&] { return all[random() % std::max<std::size_t>(some, 1)]; };
      const auto number = static_cast<int>(random() % 100);
      if (const auto leaf = par::dynamic_pointer_cast<constant>(all[some])) leaf->value = number;
      if (const auto fork = par::dynamic_pointer_cast<choice>(all[some])) fork->odd = number < 30 ? nullptr : earlier();
      if (const auto sum = par::dynamic_pointer_cast<total>(all[some])) {
        number < 50 ? sum->extras.resize(std::size_t{20} * number, 1) : static_cast<void>(sum->parts[0] = earlier());
      }
      if (number % 4 == 0) all.push_back(par::make_shared<constant>(number));
      if (number % 4 == 1) all.push_back(par::make_shared<choice>(earlier(), nullptr));
      if (number % 8 == 2) {
        const auto sum = par::make_shared<total>();
        sum->parts = {earlier()};
        all.push_back(sum);
      }
      if (number % 8 == 3 && some > 0) all.erase(all.begin() + static_cast<std::ptrdiff_t>(some));
      root->parts.size() > 8 && number % 2 == 0 ? root->parts.resize(2) : root->parts.push_back(all.back());
      CAPTURE(ballast, step);
      const term_ptr& chosen = number % 5 == 0 ? all.back() : term_ptr(root);
      const std::int64_t got = by_loop(chosen);
      REQUIRE(got == by_host(chosen));
    }
  }
}

struct link {
  int value = 0;
  par::shared_ptr<link> next;
  par::vector<int> visits;
};

TEST_CASE("a cycle keeps its identity, and a body writes the elements of its vectors") {
  const auto first = par::make_shared<link>(), second = par::make_shared<link>();
  first->next = second, second->next = first;
  first->visits.resize(3), second->visits.resize(100'000);
  const auto visit = [=] PAR_FN(int i) {
    const par::shared_ptr<link> here = i % 2 == 0 ? first->next->next : second;
    par::atomic_add(here->visits[2], here == first ? 1 : 100);
  };
  par::for_each(10, visit);
  CHECK(first->visits[2] == 5);
  first->visits[2] += 1000;
  par::for_each(10, visit);
  par::for_each(10, visit);
  CHECK(std::as_const(second->visits)[2] == 1500);

  // Used alone, a vector leaves the graph, and comes back afterwards.
  par::for_each(3, [] PAR_FN(int i, par::view<int> visits) { visits[i] *= 2; }, first->visits);
  par::for_each(10, visit);
  const par::vector<int> moved = std::move(first->visits);
  second->next = nullptr;
  CHECK(moved[2] == 2035);
  second->visits.push_back(0);
  CHECK(second->visits[2] == 2000);
}

struct particle {
  int position;
  term_ptr force;
};
struct world {
  std::string name;
  term_ptr gravity, none;
  par::vector<particle> particles;
  par::vector<int> steps;

  PAR_FN void move(int i) {
    particles[i].position += gravity->at(i) + particles[i].force->at(i) + (none ? 1000 : 0);
    ++steps[i];
  }
};

TEST_CASE("a body reaches pointers through an object, and through its vector's elements") {
  const term_ptr two = par::make_shared<constant>(2);
  world all{"world", par::make_shared<constant>(10), nullptr, par::vector<particle>(300, {0, two}),
            par::vector<int>(301)};
  const auto step = [&] { par::for_each(all.particles.size(), par::fn<&world::move>, std::ref(all)); };
  step(), step();
  all.particles[7].force = all.gravity;
  step();
  all.particles.push_back({5, two});
  step();
  CHECK(all.particles[7].position == 64);
  CHECK(all.particles[299].position == 48);
  CHECK(all.particles[300].position == 17);
  CHECK(all.steps[0] == 4);
}

TEST_CASE("only what has changed is sent again", "[device]") {
  const auto root = many_constants(on_simulator() ? 4000 : 100'000);
  const auto leaf = par::static_pointer_cast<constant>(root->parts[1234]);
  const auto sent = [&] { return transfers_of([&] { CHECK(by_loop(root) == by_host(root)); }).bytes_to_device; };
  const std::int64_t whole = sent();
  CHECK(whole > 100'000);
  CHECK(sent() == 0);
  CHECK(by_loop(leaf) == samples * 1234);
  CHECK(sent() == 0);
  leaf->value = -1;
  CHECK(sent() < 100);
  root->extras.push_back(3);
  CHECK(sent() < 1000);
}

TEST_CASE("a change through a kept reference is seen, in a graph of any size") {
  for (const int parts : {10, 20'000}) {
    const auto root = many_constants(parts);
    CHECK(by_loop(root) == by_host(root));
    constant& whole = *par::static_pointer_cast<constant>(root->parts[5]);
    int& member = par::static_pointer_cast<constant>(root->parts[6])->value;
    const std::int64_t before = by_loop(root);
    for (int round = 1; round <= 2; ++round) {
      ++whole.value;
      member += 10;
      CHECK(by_loop(root) == before + samples * 11 * round);
    }
  }
}

TEST_CASE("a kept pointer is seen to change, though its new object has the address of the old one") {
  const auto root = many_constants();
  const auto fork = par::make_shared<choice>(par::make_shared<constant>(1), par::make_shared<constant>(1));
  root->parts.push_back(fork);
  term_ptr& kept = fork->even;
  for (int round = 2; round < 6; ++round) {
    const std::int64_t before = by_loop(root);
    kept = nullptr;
    kept = par::make_shared<constant>(round);
    CHECK(by_loop(root) > before);
    CHECK(by_loop(root) == by_host(root));
  }
}

/// It gives its address to a child, or else to whoever makes it.
struct parent : constant {
  struct child {
    parent* owner;
  };
  explicit parent(const par::shared_ptr<child>& own) : constant(0) { own->owner = this; }
  explicit parent(parent** registry) : constant(0) { *registry = this; }
};

TEST_CASE("a change through a `this` that a constructor stored is seen") {
  const auto root = many_constants();
  const auto child = par::make_shared<parent::child>();
  parent* registered = nullptr;
  root->parts.push_back(par::make_shared<parent>(child));
  root->parts.push_back(par::make_shared<parent>(&registered));
  const std::int64_t before = by_loop(root);
  ++child->owner->value;
  CHECK(by_loop(root) == before + samples);
  ++registered->value;
  CHECK(by_loop(root) == before + samples * 2);
}

struct cached {
  explicit cached(cached** registry) { *registry = this; }
  mutable int value = 0;
};

TEST_CASE("a const object's mutable member is seen to change, in every way") {
  cached* registered = nullptr;
  const auto object = par::make_shared<const cached>(&registered);
  const term_ptr large = many_constants();
  const auto seen = [&] { return par::sum<int>(1, [=] PAR_FN(int) { return large ? object->value : -1; }); };
  CHECK(seen() == 0);
  object->value = 1;
  CHECK(seen() == 1);
  registered->value = 2;
  CHECK(seen() == 2);
  const cached& kept = *object;
  for (int value = 3; value <= 4; ++value) {
    kept.value = value;
    CHECK(seen() == value);
  }
}

TEST_CASE("a graph that is released stays valid for a queued loop, and for a recording") {
  const par::array<int> out(samples);
  const auto add = [](const par::array<int>& to, const term_ptr& root) {
    par::for_each(samples, [=] PAR_FN(int x) { to[x] += root->at(x); });
  };
  add(out, many_constants(10));
  auto leaf = par::make_shared<constant>(100);
  const par::graph recorded = par::record([&] { add(out, par::make_shared<choice>(leaf, leaf)); });
  recorded.replay(2);
  leaf->value = 1000;
  leaf.reset();
  recorded.replay(1);
  CHECK(out[9] == 45 + 2 * 102 + 1002);
}

TEST_CASE("threads share one graph, and change graphs of their own that have a common part") {
  const term_ptr common = many_constants(600);
  const std::int64_t wanted = by_host(common);
  std::atomic<int> wrong = 0;
  {
    std::vector<std::jthread> threads(3);
    for (std::jthread& each : threads) {
      each = std::jthread([&] {
        const auto own = par::make_shared<total>();
        own->parts = {common};
        for (int round = 1; round <= 4; ++round) {
          own->parts.push_back(par::make_shared<constant>(1));
          wrong += by_loop(common) != wanted || by_loop(own) != wanted + samples * round ? 1 : 0;
        }
      });
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a graph works under a memory limit, and from device to device") {
  const auto root = many_constants();
  const std::int64_t wanted = by_host(root);
  {
    const memory_limit limit(4096);
    CHECK(by_loop(root) == wanted);
  }
  for (const par::device& each : {par::cpu(), par::automatic(), par::current_device()}) {
    const auto chosen = par::use(each);
    root->extras.push_back(1);
    CHECK(by_loop(root) == by_host(root));
  }
}

TEST_CASE("a null pointer, and a write to a shared object, are errors that harm nothing") {
  const auto root = par::make_shared<total>();
  root->parts = {nullptr};
  CHECK_THAT(failure_of([&] { by_loop(root); }), mentions("null par::shared_ptr"));
  if (par::current_device() == par::cpu()) return;
  const auto leaf = par::make_shared<constant>(4);
  CHECK_THAT(report_on_loop(1, [=] PAR_FN(int) { leaf->value = 5; }), mentions("Keep that value in a par::vector"));
  CHECK(by_loop(leaf) == samples * 4);
}

TEST_CASE("what a graph cannot hold is refused before the loop", "[device]") {
  const auto holder = par::make_shared<par::array<int>>(3);
  CHECK_THAT(failure_of([&] { par::for_each(3, [=] PAR_FN(int i) { (*holder)[i] = 1; }); }),
             mentions("make that a par::vector"));
  const auto root = par::make_shared<total>();
  root->extras = {1};
  {
    [[maybe_unused]] const par::view<int> kept = root->extras;
    CHECK_THAT(failure_of([&] { by_loop(root); }), mentions("let the view end"));
  }
  CHECK(by_loop(root) == samples);
}

TEST_CASE("a class that only another file makes needs separable compilation on a GPU") {
  const std::string report = failure_of([] {
    const std::int64_t got = by_loop(make_square());
    CHECK(got == by_host(make_square()));
  });
  CHECK((par::current_device().is_gpu() ? report.find("CUDA_SEPARABLE_COMPILATION") != std::string::npos
                                        : report.empty()));
}

#if defined(__linux__) && !PAR_DETAIL_GPU_COMPILER
TEST_CASE("the simulator names a host pointer that a body follows from a graph", "[sim]") {
  struct mixed {
    std::shared_ptr<int> theirs = std::make_shared<int>(1);
    int own = 2;
  };
  const auto node = par::make_shared<mixed>();
  const par::array<int> out(1);
  CHECK(report_on_loop(1, [=](int) { out[0] = node->own; }).empty());
  CHECK_THAT(report_on_loop(1, [=](int) { out[0] = *node->theirs; }), mentions("Make that member a par::shared_ptr"));
}
#endif

}  // namespace sharing
