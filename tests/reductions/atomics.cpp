// Atomics of every width, and append_buffer.
#include <algorithm>
#include <numeric>

#include "reductions/samples.hpp"

namespace atomics {
using namespace samples;
using samples::nan;

enum slot : std::uint8_t { added, taken, least, most, swapped, counted, stored, anded, ored, xored, slots };

/// Neighbouring elements take different operations at once.
template <class T>
struct every_operation {
  par::array<T> out, displaced;
  par::array<const T> in;

  PAR_FN void operator()(int i) const {
    par::atomic_add(out[added], in[i]);
    par::atomic_sub(out[taken], in[i]);
    par::atomic_min(out[least], in[i]);
    par::atomic_max(out[most], in[i]);
    displaced[i] = par::atomic_exchange(out[swapped], in[i]);
    par::atomic_store(out[stored], 42);
    for (T seen = par::atomic_load(out[counted]), found;; seen = found) {
      found = par::atomic_cas(out[counted], seen, static_cast<T>(seen + 1));
      if (found == seen) break;
    }
    if constexpr (std::is_integral_v<T>) {
      par::atomic_and(out[anded], static_cast<T>(in[i] | 0x15));
      par::atomic_or(out[ored], static_cast<T>(in[i] & 0x33));
      par::atomic_xor(out[xored], in[i]);
    }
  }
};

template <class T>
struct go_around {
  par::array<T> counters;
  par::array<int> seen;

  PAR_FN void operator()(int i) const {
    par::atomic_add(seen[par::atomic_inc(counters[0], 6)], 1);
    par::atomic_add(seen[par::atomic_dec(counters[1], 6)], 1000);
    if (i != 0) return;
    par::atomic_inc(counters[2], 6);
    par::atomic_dec(counters[3], 6);
  }
};

TEMPLATE_TEST_CASE("increments and decrements wrap around their limit", "", std::uint8_t, unsigned, std::uint64_t) {
  const go_around<TestType> body{{0, 0, 99, 99}, par::array<int>(7)};
  par::for_each(702, body);
  CHECK(body.counters.to_vector() == std::vector<TestType>{2, 5, 0, 6});
  CHECK(body.seen.to_vector() == std::vector{101'101, 100'101, 100'100, 100'100, 100'100, 100'100, 101'100});
}

TEMPLATE_TEST_CASE("each atomic gives what a serial loop does", "", std::int8_t, std::uint16_t, int, std::uint64_t,
                   std::int64_t, float, double) {
  using T = TestType;
  const int n = 1001;
  // Small whole numbers, so that a float's sum does not depend on the order.
  const auto drawn = random_values<std::conditional_t<std::is_integral_v<T>, T, std::int8_t>>(n, 5);
  std::vector<T> values(drawn.begin(), drawn.end()), expected(slots + 2, 31);
  const par::array<T> out(expected), displaced(n);
  par::for_each(n, every_operation<T>{out, displaced, par::array(values)});

  using wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  for (const T value : values) {
    expected[added] = static_cast<T>(static_cast<wrapping>(expected[added]) + static_cast<wrapping>(value));
    expected[taken] = static_cast<T>(static_cast<wrapping>(expected[taken]) - static_cast<wrapping>(value));
    expected[least] = std::min(expected[least], value);
    expected[most] = std::max(expected[most], value);
    expected[counted] = static_cast<T>(expected[counted] + 1);
    if constexpr (std::is_integral_v<T>) {
      expected[anded] &= value | 0x15;
      expected[ored] |= value & 0x33;
      expected[xored] ^= value;
    }
  }
  expected[stored] = 42;
  expected[swapped] = out[swapped];
  CHECK(out.to_vector() == expected);

  // Every value that was ever in the element came out exactly once.
  std::vector<T> came_out = displaced.to_vector();
  came_out.push_back(out[swapped]);
  values.push_back(31);
  std::ranges::sort(came_out);
  std::ranges::sort(values);
  CHECK(came_out == values);
}

TEST_CASE("an atomic returns the value before it") {
  const par::array<std::uint8_t> counter(4), seen(200);
  const par::array<bool> flags(4);
  const par::array<int> firsts(1);
  par::for_each(200, [=] __device__(int) {
    par::atomic_add(seen[par::atomic_add(counter[1], 1)], 1);
    if (!par::atomic_or(flags[2], true)) par::atomic_add(firsts[0], 1);
  });
  CHECK(seen.to_vector() == std::vector<std::uint8_t>(200, 1));
  CHECK(firsts[0] == 1);
}

TEST_CASE("float atomics keep NaN, the sign of zero and subnormals") {
  const par::array<float> a{1, nan, 0.0F, -0.0F, 0, -infinity, nan, 0.0F, 0x1p-140F, -0.0F};
  par::for_each(64, [=] __device__(int i) {
    par::atomic_min(a[0], i == 20 ? std::numeric_limits<float>::quiet_NaN() : -1.0F * static_cast<float>(i));
    par::atomic_max(a[1], 5);
    par::atomic_min(a[2], -0.0F);
    par::atomic_max(a[3], 0.0F);
    par::atomic_add(a[4], 0x1p-149F);
    par::atomic_max(a[5], -3);
    par::atomic_cas(a[6], std::numeric_limits<float>::quiet_NaN(), 2);
    par::atomic_cas(a[7], -0.0F, 2);
    par::atomic_add(a[8], 0);
    par::atomic_sub(a[9], 0);
  });
  CHECK(same_bits(a.to_vector(), {nan, nan, -0.0F, 0.0F, 0x1p-143F, -3, 2, 0.0F, 0x1p-140F, -0.0F}));
}

struct push_odd {
  par::append_buffer<int> out;
  PAR_FN void operator()(int i) const {
    if (i % 2 != 0) out.push_back(i);
  }
};

std::vector<int> sorted_items(const par::append_buffer<int>& buffer) {
  std::vector<int> items = buffer.items().to_vector();
  std::ranges::sort(items);
  return items;
}

TEST_CASE("an append_buffer holds each pushed item once, up to exactly its capacity") {
  for (const int n : lengths()) {
    const par::append_buffer<int> out(n / 2);
    CHECK(out.empty());
    par::for_each(n, push_odd{out});
    std::vector<int> expected;
    for (int i = 1; i < n; i += 2) expected.push_back(i);
    CHECK(sorted_items(out) == expected);
  }
}

TEST_CASE("loops and the host add to a buffer until it is cleared") {
  const par::append_buffer<int> out(10);
  CHECK(out.push_back(-1) == 0);
  par::for_each(4, push_odd{out});
  par::for_each(2, push_odd{out});
  CHECK(sorted_items(out) == std::vector{-1, 1, 1, 3});
  const auto step = par::record([&] {
    out.clear();
    par::for_each(6, push_odd{out});
  });
  step.replay(3);
  CHECK(sorted_items(out) == std::vector{1, 3, 5});
}

TEST_CASE("a full buffer is an error, and keeps what it had") {
  const par::append_buffer<int> out(5);
  out.push_back(-1);
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(1000, push_odd{out}); }),
             mentions("append_buffer is full"));
  CHECK(out.size() == 5);
  CHECK(out.items().get(0) == -1);
  CHECK_THROWS_AS(out.push_back(0), par::kernel_error);
  out.clear();
  par::for_each(4, push_odd{out});
  CHECK(sorted_items(out) == std::vector{1, 3});
  CHECK_THAT(failure_of([] { par::append_buffer<int> negative(-1); }), mentions("-1"));
}

}  // namespace atomics
