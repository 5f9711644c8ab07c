// par::shared_ptr on the host, where it is the standard's.
#include <memory>
#include <par/shared_ptr.hpp>
#include <random>
#include <unordered_set>

#include "support/support.hpp"

namespace sharing {

struct counted_base {
  virtual ~counted_base() = default;
  int number = 0;
};
struct counted_object : counted_base {
  explicit counted_object(int& alive) : alive(&++alive) {}
  ~counted_object() override { --*alive; }
  int* alive;
};

TEST_CASE("random operations leave the counts that std::shared_ptr has", "[cpu]") {
  std::mt19937 random(5);
  int ours_alive = 0, theirs_alive = 0;
  std::vector<par::shared_ptr<counted_base>> ours(8);
  std::vector<std::shared_ptr<counted_base>> theirs(8);
  par::weak_ptr<counted_base> our_weak;
  std::weak_ptr<counted_base> their_weak;
  for (int step = 0; step < 3000; ++step) {
    const auto action = random() % 9, to = random() % 8, from = random() % 8;
    const auto apply = [&](auto& all, auto& weak, int& alive, const auto& make) {
      if (action == 0) all[to] = make(alive);
      if (action == 1) all[to] = all[from];
      if (action == 2 && to != from) all[to] = std::move(all[from]);
      if (action == 3) all[to].reset();
      if (action == 4) all[to].swap(all[from]);
      if (action == 5) all[to].reset(new counted_object(alive));
      if (action == 6) weak = all[from];
      if (action == 7) all[to] = weak.lock();
      if (action == 8) all[to] = dynamic_pointer_cast<counted_object>(all[from]);
    };
    apply(ours, our_weak, ours_alive, [](int& alive) { return par::make_shared<counted_object>(alive); });
    apply(theirs, their_weak, theirs_alive, [](int& alive) { return std::make_shared<counted_object>(alive); });
    REQUIRE(ours_alive == theirs_alive);
    REQUIRE(ours[to].use_count() == theirs[to].use_count());
    REQUIRE(ours[from].use_count() == theirs[from].use_count());
    REQUIRE((ours[to] == ours[from]) == (theirs[to] == theirs[from]));
    REQUIRE(our_weak.expired() == their_weak.expired());
  }
  CHECK(std::unordered_set(ours.begin(), ours.end()).size() == std::unordered_set(theirs.begin(), theirs.end()).size());
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("a body's copy of a pointer touches no count, unless it leaves the body", "[cpu]") {
  const auto shared = par::make_shared<int>(7);
  long inside = 0;
  std::vector<par::shared_ptr<int>> kept;
  par::for_each(1, [&](int) {
    par::shared_ptr<int> own;
    own = shared;
    inside = own.use_count();
    kept.push_back(own);
  });
  CHECK(inside == 1);
  CHECK(shared.use_count() == 2);
}

TEST_CASE("a body neither makes a shared object nor redirects a pointer in one", "[host]") {
  CHECK_THAT(report_on_loop(1, [](int) { static_cast<void>(par::make_shared<int>()); }), mentions("before the loop"));
  const auto holder = par::make_shared<par::shared_ptr<int>>(par::make_shared<int>(1));
  CHECK_THAT(report_on_loop(1, [=](int) { *holder = nullptr; }), mentions("par::shared_ptr"));
  CHECK(**holder == 1);
  CHECK_THAT(failure_of([] { return *par::shared_ptr<int>(); }), mentions("null par::shared_ptr"));
}
#endif

}  // namespace sharing
