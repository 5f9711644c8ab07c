// Random sequences of operations on arrays, beside the same on plain vectors.
#include <algorithm>
#include <future>
#include <optional>
#include <random>
#include <thread>

#include "memory/kinds.hpp"

namespace model {

using values = std::vector<unsigned>;

struct mix_in {
  PAR_FN void operator()(int i, par::view<unsigned> to, par::view<const unsigned> from, unsigned salt) const {
    to[i] = to[i] * 3 + from[i] + salt;
  }
};

class sequence {
 public:
  /// Beside other threads, it runs under the limit that they share.
  explicit sequence(unsigned seed, bool is_alone = true)
      : random_(seed),
        room_(!is_alone      ? 0
              : pick(3) == 0 ? SIZE_MAX
                             : pick(4) * array_bytes),
        is_alone_(is_alone) {
    for (int which = 0; which < array_count; ++which) renew(which);
  }

  static constexpr int array_count = 4, size = 24;
  static constexpr std::size_t array_bytes = sizeof(unsigned) * size;

  /// Returns whether every value that it read was right.
  bool run() {
    std::optional<memory_limit> limit;
    if (is_alone_) limit.emplace(room_);
    for (int operation = 0; operation < 40 && right_; ++operation) {
      const auto guard = par::use(streams_[pick(pick(8) == 0 ? 4 : 3)]);
      operate(pick(array_count), pick(array_count));
    }
    for (int which = 0; which < array_count; ++which) right_ &= arrays_[which].to_vector() == expected_[which];
    par::synchronize();
    return right_;
  }

 private:
  struct window {
    int array, first, step, count;
    int at(int i) const { return first + i * step; }
  };
  struct loop {
    window to, from;
    unsigned salt;
  };

  int pick(int limit) { return static_cast<int>(random_() % limit); }

  window pick_window(int array, int count) {
    const int step = count * 2 <= size ? 1 + pick(2) : 1;
    return {array, pick(size - count * step + 1), step, count};
  }
  int pick_count() { return pick(2) == 0 ? size : pick(size); }
  par::view<unsigned> view_of(const window& part) const {
    return arrays_[part.array].slice(part.first, part.at(part.count), part.step);
  }
  values expected_in(const window& part) const {
    values found(part.count);
    for (int i = 0; i < part.count; ++i) found[i] = expected_[part.array][part.at(i)];
    return found;
  }
  void expect_in(const window& part, const values& written) {
    for (int i = 0; i < part.count; ++i) expected_[part.array][part.at(i)] = written[i];
  }

  loop pick_loop(int to, int from) {
    const window target = pick_window(to, pick_count());
    return {target, to == from ? target : pick_window(from, target.count), static_cast<unsigned>(pick(100))};
  }
  void launch(const loop& work) const {
    par::for_each(work.to.count, mix_in{}, view_of(work.to), view_of(work.from), work.salt);
  }
  void expect(const loop& work) {
    values result = expected_in(work.to);
    const values from = expected_in(work.from);
    for (int i = 0; i < work.to.count; ++i) result[i] = result[i] * 3 + from[i] + work.salt;
    expect_in(work.to, result);
  }

  /// Replaces an array by a zeroed one or one made from values, of any kind, or by borrowed memory.
  void renew(int which) {
    graph_ = {};
    recorded_.clear();
    arrays_[which] = {};
    if (!owned_[which].empty()) right_ &= owned_[which] == expected_[which];
    const int origin = pick(3);
    const std::vector<par::memory> kinds = testable_kinds();
    par::memory& kind = kinds_[which] = kinds[pick(static_cast<int>(kinds.size()))];
    // Device memory never moves out, so under a limit it would be refused.
    if (origin == 2 || (kind == par::memory::device && room_ != SIZE_MAX)) kind = par::memory::automatic;
    expected_[which].assign(size, origin == 0 ? 0 : random_());
    owned_[which] = origin == 2 ? expected_[which] : values{};
    if (origin == 0) arrays_[which] = par::array<unsigned>(size, kind);
    if (origin == 1) arrays_[which] = par::array<unsigned>(expected_[which], kind);
    if (origin == 2) arrays_[which] = par::borrow(owned_[which]);
  }

  void operate(int one, int other) {
    const par::view<unsigned>& array = arrays_[one];
    const window part = pick_window(one, pick_count());
    const int i = pick(size);
    const auto value = static_cast<unsigned>(random_());
    const bool is_indexable = kinds_[one] != par::memory::device;
    switch (pick(19)) {
      case 0:
        if (is_indexable) right_ &= array.read_only()[i] == expected_[one][i];
        break;
      case 1:
        right_ &= array.get(i) == expected_[one][i];
        break;
      case 2:
        right_ &= view_of(part).to_vector() == expected_in(part);
        break;
      case 3:
        if (is_indexable) array[i] = expected_[one][i] = value;
        break;
      case 4:
        array.set(i, expected_[one][i] = value);
        break;
      case 5:
        view_of(part).fill(value);
        expect_in(part, values(part.count, value));
        break;
      case 6:
        par::copy(values(part.count, value), view_of(part));
        expect_in(part, values(part.count, value));
        break;
      case 7:
        copy(pick_window(other, part.count), part);
        break;
      case 8:
        array.prefetch();
        break;
      case 9:
        array.flush();
        right_ &= owned_[one].empty() || owned_[one] == expected_[one];
        break;
      case 10:
        renew(one);
        break;
      case 11:
        recorded_ = {pick_loop(one, other), pick_loop(other, one)};
        graph_ = par::record([&] { std::ranges::for_each(recorded_, [&](const loop& work) { launch(work); }); });
        break;
      case 12:
        replay(pick(3));
        break;
      case 13:
        lend(part);
        break;
      case 14:
        if (is_indexable && owned_[one].empty()) write_through_pointer(one, other, i, value);
        break;
      case 15:
        borrow_briefly(part);
        break;
      default: {
        const loop work = pick_loop(one, other);
        launch(work);
        expect(work);
      }
    }
  }

  void copy(const window& from, const window& to) {
    par::copy(pick(2) == 0 ? view_of(from) : par::view(view_of(from).clone()), view_of(to));
    expect_in(to, expected_in(from));
  }

  void write_through_pointer(int one, int other, int i, unsigned value) {
    unsigned* const pointer = arrays_[one].data();
    if (pick(2) == 0) {
      arrays_[one].prefetch();
    } else {
      par::copy(arrays_[other], arrays_[one]);
      expected_[one] = expected_[other];
    }
    right_ &= std::equal(pointer, pointer + size, expected_[one].begin());
    pointer[i] = expected_[one][i] = value;
  }

  /// The memory is its owner's again as soon as the view has ended.
  void borrow_briefly(const window& from) {
    values mine(from.count);
    {
      const auto borrowed = par::borrow(mine);
      par::for_each(from.count, mix_in{}, borrowed, view_of(from), 0U);
      std::this_thread::yield();
    }
    right_ &= mine == expected_in(from);
  }

  void replay(int times) {
    graph_.replay(times);
    for (; times > 0; --times) std::ranges::for_each(recorded_, [&](const loop& work) { expect(work); });
  }

  void lend(const window& from) {
    values lent(from.count);
    par::for_each(from.count, mix_in{}, lent, view_of(from), 0U);
    right_ &= lent == expected_in(from);
  }

  std::mt19937 random_;
  std::size_t room_;
  bool is_alone_;
  bool right_ = true;
  par::memory kinds_[array_count] = {};
  par::stream streams_[4] = {par::current_stream(), {}, {}, par::stream(par::cpu())};
  values expected_[array_count], owned_[array_count];
  par::view<unsigned> arrays_[array_count];
  std::vector<loop> recorded_;
  par::graph graph_;
};

void run_sequences(unsigned count) {
  for (unsigned seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    REQUIRE(sequence(seed).run());
  }
}

TEST_CASE("random sequences of operations agree with plain vectors") { run_sequences(300); }

/// Each thread has arrays of its own, and all of them compete for room for a few.
void run_sequences_together(unsigned count) {
  constexpr unsigned threads = 4;
  for (const std::size_t arrays : {1, 3, 6}) {
    const memory_limit limit(arrays * sequence::array_bytes);
    std::vector<std::future<int>> wrong_seeds;
    wrong_seeds.reserve(threads);
    for (unsigned first = 0; first < threads; ++first) {
      wrong_seeds.push_back(std::async(std::launch::async, [=] {
        for (unsigned seed = first; seed < count; seed += threads) {
          if (!sequence(seed, false).run()) return static_cast<int>(seed);
        }
        return -1;
      }));
    }
    for (auto& each : wrong_seeds) CHECK(each.get() == -1);
  }
}

TEST_CASE("so do they on threads that share a memory limit") { run_sequences_together(120); }

TEST_CASE("so do many more", "[.][model]") {
  const unsigned count = par::current_device().is_gpu() ? 5000 : 10000;
  run_sequences(count);
  run_sequences_together(count / 10);
}

}  // namespace model
