// Loops inside loops and shared counters on the CPU, against threads that keep their own partial results, and OpenMP.
#include "harness/nested.hpp"

#include <mutex>

#include "harness/threads.hpp"

namespace {

using bench::near_to;

par::array<float> items(int n) {
  const par::array<float> all(n);
  par::for_each(n, [=](int k) { all[k] = bench::item_at(k); });
  return all;
}

void run(bench::contest& contest) {
  contest.let_pools_rest();
  contest.run();
}

void column_means() {
  constexpr int rows = 200'000, width = 64;
  const auto u = items(rows * width).read_only().reshape(rows, width);
  const par::array<float> means(width);
  std::vector<double> wanted(width);
  for (int k = 0; k < rows * width; ++k) wanted[k % width] += bench::item_at(k) / rows;
  const auto with_threads = [&] {
    const float* const from = u.data();
    float* const to = means.data();
    std::fill_n(to, width, 0);
    std::mutex merging;
    bench::in_threads(rows, [&](int begin, int end) {
      std::array<float, width> own{};
      for (par::index_t y = begin; y < end; ++y) {
        for (int x = 0; x < width; ++x) own[x] += from[y * width + x];
      }
      const std::scoped_lock lock(merging);
      for (int x = 0; x < width; ++x) to[x] += own[x] / rows;
    });
  };
  const auto share = [=](int y, int x) { return u(y, x) * (1.0F / rows); };
  bench::contest contest("CPU column means", rows, 4.0 * rows * width);
  contest.enter("par", [&] { par::sum_into(means, par::along(0, u.shape()), share); }, near_to(means, wanted));
  contest.enter("std::thread", with_threads, near_to(means, wanted));
  run(contest);
}

void softmax() {
  constexpr int rows = 16'384, width = 1024;
  const auto u = items(rows * width).read_only().reshape(rows, width);
  const par::array<float, 2> v(rows, width);
  const auto row = [=](par::team t, int y) {
    const float top = t.maximum<float>(width, [=](int x) { return u(y, x); });
    const float scale = 1 / t.sum<float>(width, [=](int x) { return v(y, x) = std::exp(u(y, x) - top); });
    t.for_each(width, [=](int x) { v(y, x) *= scale; });
  };
  const auto with_threads = [&] {
    bench::in_threads(rows, [from = u.data(), to = v.data()](int begin, int end) {
      for (par::index_t first = par::index_t{begin} * width; first < par::index_t{end} * width; first += width) {
        const float top = *std::max_element(from + first, from + first + width);
        float total = 0;
        for (int x = 0; x < width; ++x) total += to[first + x] = std::exp(from[first + x] - top);
        for (int x = 0; x < width; ++x) to[first + x] *= 1 / total;
      }
    });
  };
  const auto is_right = [&](const bench::action& once) {
    return v.fill(0), once(), std::abs(par::sum<double>(v) - rows) < 1;
  };
  bench::contest contest("CPU softmax", width, 8.0 * rows * width);
  contest.enter("par", [&] { par::for_each(par::teams(rows), row); }, is_right);
  contest.enter("std::thread", with_threads, is_right);
  run(contest);
}

void skewed_product() {
  constexpr int n = 1 << 25;
  const std::vector<int> offsets = bench::offsets_of("power law", n);
  const int rows = static_cast<int>(offsets.size()) - 1;
  const par::array<const int> starts(offsets);
  const par::array<int> column(n);
  par::for_each(n, [=](int k) { column[k] = static_cast<int>(bench::scrambled(k + n) % rows); });
  const par::array<const float> value = items(n), x = items(rows);
  const par::array<float> out(rows);
  std::vector<double> wanted(rows);
  for (int y = 0; y < rows; ++y) {
    for (int k = offsets[y]; k < offsets[y + 1]; ++k) wanted[y] += value[k] * x[column[k]];
  }
  // Each thread takes the rows that start in its share of the items.
  const auto with_threads = [&] {
    bench::in_threads(
        n, [&, a = value.data(), at = column.data(), from = x.data(), to = out.data()](int begin, int end) {
          for (auto y = std::ranges::lower_bound(offsets, begin) - offsets.begin(); offsets[y] < end; ++y) {
            float total = 0;
            for (int k = offsets[y]; k < offsets[y + 1]; ++k) total += a[k] * from[at[k]];
            to[y] = total;
          }
        });
  };
  const auto term = [=](int /*row*/, int k) { return value[k] * x[column[k]]; };
  bench::contest contest("CPU sparse product", n, 8.0 * n);
  contest.enter("par", [&] { par::sum_into(out, par::segments(starts), term); }, near_to(out, wanted));
  contest.enter("std::thread", with_threads, near_to(out, wanted));
  run(contest);
}

constexpr int key_count = 1 << 25;

par::array<const int> keys(int bins) {
  const par::array<int> all(key_count);
  par::for_each(key_count, [=](int k) { all[k] = bench::key_at(k, bins, false); });
  return all;
}

void shared_table(int bins) {
  const par::array<const int> key = keys(bins);
  const par::array<int> table(bins);
  std::vector<double> wanted(bins);
  for (const int each : key) ++wanted[each];
  const auto count = [=](int i, par::accumulator<int> counts) { ++counts[key[i]]; };
  bench::contest contest("CPU shared table", bins, 4.0 * key_count);
  contest.enter("par", [&] { par::for_each(key_count, count, par::accumulate(table)); }, near_to(table, wanted, 0));
#ifdef _OPENMP
  const auto with_openmp = [&] {
    int* const counts = table.data();
    const int* const from = key.data();
#pragma omp parallel for reduction(+ : counts[ : bins])
    for (int i = 0; i < key_count; ++i) ++counts[from[i]];
  };
  contest.enter("OpenMP", with_openmp, near_to(table, wanted, 0));
#endif
  run(contest);
}

void appending(int percent) {
  const par::array<const int> key = keys(100);
  const auto wanted = par::sum<par::index_t>(key_count, [=](int i) { return key[i] < percent ? i : 0; });
  const par::append_buffer<int> buffer(key_count);
  const par::array<int> room(key_count);
  std::atomic<par::index_t> used = 0;
  const auto append = [=](int i, par::appender<int> out) {
    if (key[i] < percent) out.push_back(i);
  };
  const auto with_threads = [&] {
    used = 0;
    bench::in_threads(key_count, [&, from = key.data(), to = room.data()](int begin, int end) {
      std::vector<int> own;
      own.reserve(end - begin);
      for (int i = begin; i < end; ++i) {
        if (from[i] < percent) own.push_back(i);
      }
      std::ranges::copy(own, to + used.fetch_add(std::ssize(own)));
    });
  };
  bench::contest contest("CPU append", percent, 4.0 * key_count);
  contest.enter(
      "par", [&] { buffer.clear(), par::for_each(key_count, append, par::append_to(buffer)); },
      [&](const bench::action& once) { return once(), par::sum<par::index_t>(buffer.items()) == wanted; });
  contest.enter("std::thread", with_threads, [&](const bench::action& once) {
    return once(), par::sum<par::index_t>(room.slice(0, used)) == wanted;
  });
  run(contest);
}

}  // namespace

void bench::suite() {
  if (is_wanted("CPU column means")) column_means();
  if (is_wanted("CPU softmax")) softmax();
  if (is_wanted("CPU sparse product")) skewed_product();
  for (const int bins : {1, 256, 4096, 1 << 20}) {
    if (is_wanted("CPU shared table")) shared_table(bins);
  }
  for (const int percent : {1, 50}) {
    if (is_wanted("CPU append")) appending(percent);
  }
}
