// Loops and reductions over segments of any lengths.
#include <random>

#include "support/support.hpp"
#include "support/trees.hpp"

namespace segments {

using trees::affine;

/// Short, mostly empty, of a few runs, or with a few that are very long.
std::vector<int> random_offsets(unsigned seed, int items) {
  std::minstd_rand random(seed);
  std::vector<int> offsets{static_cast<int>(seed % 11)};
  while (offsets.back() < items) {
    const auto kind = (seed + (seed >= 6 ? random() : 0)) % 4;
    const auto length = kind == 0   ? random() % 20
                        : kind == 1 ? (random() % 9 == 0 ? random() % 40 : 0)
                        : kind == 3 ? 8 + random() % 60
                                    : random() % (items / 3 + 2);
    offsets.push_back(offsets.back() + static_cast<int>(length));
  }
  offsets.insert(offsets.end(), seed % 3, offsets.back());
  return offsets;
}

/// The tree of segment_loop.hpp for one segment, in a node of `span` items from `first`.
float defined_sum(int begin, int end, int first, int span) {
  if (span == 8) {
    float total = trees::pairwise(begin, 1);
    for (int k = begin + 1; k < end; ++k) total += trees::pairwise(k, 1);
    return total;
  }
  const int middle = first + span / 2;
  if (end <= middle) return defined_sum(begin, end, first, span / 2);
  if (begin >= middle) return defined_sum(begin, end, middle, span / 2);
  return defined_sum(begin, middle, first, span / 2) + defined_sum(middle, end, middle, span / 2);
}

TEST_CASE("each segment gets its items once, in order, with the same bits on every device") {
  for (const int items : {0, 20, 2000, on_simulator() ? 3 : par::current_device().is_gpu() ? 5'000'000 : 60'000}) {
    for (unsigned seed = 0; seed < 8; ++seed) {
      CAPTURE(items, seed);
      const std::vector<int> offsets = random_offsets(seed, items);
      const par::array<int> starts(offsets);
      const par::segments runs(starts);
      const auto sums = par::full<float>(runs.count, -1);
      const par::array<affine> chains(runs.count);
      const par::array<int> owners(offsets.back());
      const par::array<double> numbers(runs.count);
      par::sum_into(numbers, runs, [] __device__(int s, int) { return s + 0.5; });
      par::sum_into(sums, runs, [] __device__(int, int k) { return trees::uneven(k); });
      par::reduce_into(chains, runs, affine{1, 0}, trees::compose{},
                       [] __device__(int, par::index_t k) { return trees::step_at(k); });
      par::for_each(runs, [=] __device__(int s, int k) { owners[k] += s + 1; });
      int wrong = 0;
      for (int s = 0; s < runs.count; ++s) {
        const int begin = offsets[s], end = offsets[s + 1];
        wrong += sums[s] != (begin < end ? defined_sum(begin, end, offsets[0] & -8, 1 << 24) : 0) ? 1 : 0;
        wrong += chains[s] != trees::composed(begin, end) ? 1 : 0;
        wrong += numbers[s] != (end - begin) * (s + 0.5) ? 1 : 0;
        for (int k = begin; k < end; ++k) wrong += owners[k] != s + 1 ? 1 : 0;
      }
      REQUIRE(wrong == 0);
    }
  }
}

TEST_CASE("wrong offsets are named, and the next result is right") {
  const par::array<int> out(2);
  const auto last = [] __device__(int, int k) {
    PAR_ASSERT(k != 700, "unlucky");
    return k;
  };
  const auto report = [&](const std::vector<long long>& offsets) {
    return failure_of([&] { par::argmax_into(out, par::segments(offsets), last); });
  };
  CHECK_THAT(report({0, 9, 4}), mentions("segment 1 runs from offset 9 to 4") && mentions("segments.cpp"));
  CHECK_THAT(report({0, 9, 1LL << 33}), mentions("8589934592") && mentions("par::index_t"));
  CHECK_THAT(report({}), mentions("there are 0"));
  CHECK_THAT(report({0, 1}), mentions("shape 1") && mentions("shape 2"));
  CHECK_THAT(report({0, 300, 9000}), mentions("unlucky"));
  CHECK(report({3, 3, 600}).empty());
  CHECK(out.to_vector() == std::vector{-1, 599});
}

}  // namespace segments
