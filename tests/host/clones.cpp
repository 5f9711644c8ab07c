// What a body may do on the CPU, in a loop that has been compiled again for wider vectors.
#include <par/vector.hpp>

#include <mutex>
#include <numeric>
#include <stdexcept>

#include "support/trees.hpp"
#include "support/widths.hpp"

namespace clones {

using par::detail::vector_set;
constexpr int n = 10'007;

template <class Body>
vector_set set_for(const Body& body) {
  const par::array<vector_set> seen(1);
  par::for_each(1, [=](int i) { body(i), seen[0] = par::detail::mode.vectors; });
  return seen[0];
}

template <class Member>
struct holder {
  par::vector<int> runs = par::vector<int>(n);
  Member member = 1;
};

template <class Member>
void check_writes_to_member() {
  holder<Member> object;
  const auto count = [](int i, holder<Member>& self, int writer) {
    self.runs[i] += static_cast<int>(self.member);
    if (i == writer) self.member = 7;
  };
  par::for_each(n, count, std::ref(object), -1);
  CHECK(std::ranges::count(object.runs, 1) == n);
  const auto set = [](int, holder<Member>& self) { self.member = 5; };
  CHECK_THAT(failure_of([&] { par::for_each(1, set, std::ref(object)); }), mentions("writes a member"));
  CHECK_THAT(failure_of([&] { par::for_each(n, count, std::ref(object), 3); }), mentions("writes a member"));
}

TEST_CASE("an optimised loop sees a write to an object's member of any type, and runs each index once", "[cpu]") {
  check_writes_to_member<int>();
  check_writes_to_member<float>();
  check_writes_to_member<double>();
}

TEST_CASE("a loop has a clone only if its arrays lie apart", "[cpu]") {
  const par::array<int> a(4), b(4);
  const auto same = a.slice(0, 2), rest = a.slice(2, 4);
  int* const pointer = b.data();
  CHECK(set_for([=](int i) { a[i] = b[i]; }) == par::detail::widest_vectors());
  CHECK(set_for([=](int i) { same[i] = rest[i]; }) != vector_set::none);
  CHECK(set_for([=](int i) { a[i] = same[i]; }) == vector_set::none);
  CHECK(set_for([=](int i) { a[i] = pointer[i]; }) == vector_set::none);
}

TEST_CASE("PAR_CPU_VECTORS=off leaves a loop as it was built", "[.][switched_off]") {
  CHECK(set_for([](int) {}) == vector_set::none);
}

TEST_CASE("no result depends on the width", "[cpu]") {
  const par::array<float> a(n), out(n);
  par::for_each(n, [=](int i) { a[i] = 1 + static_cast<float>(i) / 7919; });
  const auto value = [=](int i) {
    float total = 0;
    for (int k = 0; k < 40; ++k) total = total * 0.37F + a[i];
    return total * a[i];
  };
  std::vector<float> wanted(n);
  for (int i = 0; i < n; ++i) wanted[i] = value(i);
  const float sum = par::sum<float>(n, value);
  for_each_width([&] {
    par::for_each(n, [=](int i) { out[i] = value(i); });
    CHECK(bool(out.to_vector() == wanted));
    CHECK(par::sum<float>(n, value) == sum);
  });
}

TEST_CASE("lines that lie side by side keep their bits, and the index of a failure", "[cpu]") {
  for (const int length : {16, 19, 1301}) {
    const par::ndrange space(2, par::range(3 * length, 0, -3), 1030);
    const auto position = [=](int z, int y, int x) { return (z * length + length - y / 3) * 1030 + x; };
    const auto value = [=](int z, int y, int x, int bad) {
      PAR_ASSERT(position(z, y, x) != bad);
      return trees::uneven(position(z, y, x));
    };
    std::vector<float> wanted(2060);
    for (int k = 0; k < 2060; ++k) wanted[k] = trees::pairwise(position(k / 1030, 3 * length, k % 1030), length, 1030);
    for_each_width([&] {
      const par::array<float, 2> sums(2, 1030);
      par::sum_into(sums, par::along(1, space), value, -1);
      CHECK(bool(sums.to_vector() == wanted));
      for (const int y : {3, 18, 21}) {
        CHECK_THAT(failure_of([&] { par::sum_into(sums, par::along(1, space), value, position(1, y, 1027)); }),
                   mentions("(1, " + std::to_string(y) + ", 1027)"));
      }
    });
  }
}

const par::array<int>* global_handle = nullptr;
int* global_pointer = nullptr;

TEST_CASE("a body may reach one array in two ways", "[cpu]") {
  for_each_width([] {
    const par::array<int> a(n), out(n);
    par::array<int> same;
    same = a;
    const auto is_right = [&] { return par::all_of(n, [=](int i) { return out[i] == 3 * i; }); };
    par::for_each(n, [=](int i) { a[i] = i, same[i] *= 3, out[i] = a[i]; });
    CHECK(is_right());
    global_handle = &same;
    par::for_each(n, [=](int i) { a[i] = i, (*global_handle)[i] *= 3, out[i] = a[i]; });
    CHECK(is_right());
    global_pointer = a.data();
    par::for_each(n, [=](int i) { a[i] = i, global_pointer[i] *= 3, out[i] = a[i]; });
    CHECK(is_right());
  });
}

std::mutex guard;
int guarded_total = 0;
thread_local int own_counts[4];

TEST_CASE("a body may lock, and keep a table for its thread", "[cpu]") {
  const par::array<int> key(n), place(n);
  par::for_each(n, [=](int i) { key[i] = i / 5 % 4; });
  for_each_width([&] {
    guarded_total = 0;
    par::for_each(n, [=](int i) {
      const std::scoped_lock lock(guard);
      guarded_total += key[i] + 1;
    });
    CHECK(guarded_total == n + par::sum<int>(n, [=](int i) { return key[i]; }));
    // Neighbours with one key nearly always run on one thread, one after the other, and never get the same count.
    par::for_each(n, [=](int i) { place[i] = ++own_counts[key[i]]; });
    CHECK(par::count_if(n - 1, [=](int i) { return key[i] == key[i + 1] && place[i] == place[i + 1]; }) < n / 10);
  });
}

int triple(int value) { return 3 * value; }
int (*volatile opaque)(int) = triple;

TEST_CASE("a body may call an opaque function, throw, and fail a check", "[cpu]") {
  const auto a = par::arange<int>(n), out = par::array<int>(n);
  for_each_width([&] {
    par::for_each(n, [=](int i) { out[i] = opaque(a[i]); });
    CHECK(out[n - 1] == 3 * (n - 1));
    const auto throwing = [=](int i) {
      if (a[i] == 777) throw std::domain_error("mine");
      out[i] = 0;
    };
    CHECK(failure_of<std::domain_error>([&] { par::for_each(n, throwing); }) == "mine");
    CHECK_THAT(report_on_loop(n, [=](int i) { PAR_ASSERT(a[i] != 5003); }), mentions("index 5003"));
  });
}

#if !PAR_DETAIL_GPU_COMPILER
int table[1000];

TEST_CASE("a borrowed global is the same memory as its name", "[cpu]") {
  const auto same = par::borrow(table, 1000);
  const par::array<int> out(1000);
  par::for_each(1000, [=](int i) {
    same[i] = 1;
    table[i] += i;
    out[i] = same[i];
    same[i] += 2;
    out[i] += table[i];
  });
  CHECK(out[100] == 204);
}
#endif

}  // namespace clones
