// Loops inside loops and shared counters, against CUB, cuSPARSE, a copy and plain atomics.
#include <cusparse.h>
#include <thrust/iterator/counting_iterator.h>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include <numeric>
#include <par/algorithms.hpp>

#include "harness/cuda.hpp"
#include "harness/nested.hpp"

namespace nested {

using bench::near_to;
constexpr int n = 1 << 27;

/// CUB has its memory ready beforehand.
template <class Call>
bench::action with_room(const Call& call) {
  return [=] {
    static const bench::device_buffer<char> room(std::size_t{1} << 30);
    std::size_t bytes = room.bytes();
    bench::check(call(room.get(), bytes));
  };
}

struct items {
  items() { fill(); }
  void fill() {
    const auto own = all;
    par::for_each(n, [=] __device__(int k) { own[k] = bench::item_at(k); });
    for (int k = 0; k < n; ++k) total[0] += bench::item_at(k);
  }

  void enter_flat_sum(bench::contest& contest) const {
    const par::array<float> out(1);
    const auto from = all.read_only();
    const auto sum = [=](void* room, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(room, bytes, from.device_data(), out.device_data(), n);
    };
    contest.enter("CUB, flat sum", with_room(sum), near_to(out, total));
  }

  par::array<float> all{par::empty<float>(n)};
  std::vector<double> total{0};
};

void line_sums(const items& in, int rows, int axis) {
  const int width = n / rows;
  std::vector<double> wanted(axis == 1 ? rows : width);
  for (int k = 0; k < n; ++k) wanted[axis == 1 ? k / width : k % width] += bench::item_at(k);
  const par::array<float> out(wanted.size());
  const auto u = in.all.read_only().reshape(rows, width);
  const auto element = [=] __device__(int y, int x) { return u(y, x); };
  const auto row = [=] __device__(par::team t, int y) { out[y] = t.sum<float>(width, [=](int x) { return u(y, x); }); };
  bench::contest contest(axis == 1 ? "row sums" : "column sums", rows, 4.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { par::sum_into(out, par::along(axis, u.shape()), element); }, near_to(out, wanted));
  if (axis == 1) contest.enter("par, teams", [&] { par::for_each(par::teams(rows), row); }, near_to(out, wanted));
  in.enter_flat_sum(contest);
  contest.run();
}

void segment_sums(const items& in, const std::string& kind) {
  const std::vector<int> offsets = bench::offsets_of(kind, n);
  std::vector<double> wanted(offsets.size() - 1);
  for (std::size_t s = 0; s < wanted.size(); ++s) {
    for (int k = offsets[s]; k < offsets[s + 1]; ++k) wanted[s] += bench::item_at(k);
  }
  const par::array<const int> starts(offsets);
  const par::array<float> out(wanted.size());
  const par::array<const float> a = in.all;
  const auto item = [=] __device__(int, int k) { return a[k]; };
  const auto with_cub = [&](void* room, std::size_t& bytes) {
    const int* const from = starts.device_data();
    return cub::DeviceSegmentedReduce::Sum(room, bytes, a.device_data(), out.device_data(), out.size(), from, from + 1);
  };
  bench::contest contest("segments, " + kind, n, 4.0 * n + 8.0 * static_cast<double>(out.size()), bench::wait_for_gpu);
  contest.enter("par", [&] { par::sum_into(out, par::segments(starts), item); }, near_to(out, wanted));
  contest.enter("CUB", with_room(with_cub), near_to(out, wanted, 0.02));
  in.enter_flat_sum(contest);
  contest.run();
}

void sparse_product(const items& in, const std::string& kind) {
  const bool is_banded = kind == "banded";
  const std::vector<int> offsets = bench::offsets_of(kind, n);
  const int rows = static_cast<int>(offsets.size()) - 1;
  std::vector<int> columns(n);
  std::vector<double> wanted(rows);
  for (int y = 0; y < rows; ++y) {
    for (int k = offsets[y]; k < offsets[y + 1]; ++k) {
      columns[k] = static_cast<int>((is_banded ? y + k - offsets[y] : bench::scrambled(k + n)) % rows);
    }
    std::sort(columns.begin() + offsets[y], columns.begin() + offsets[y + 1]);
    for (int k = offsets[y]; k < offsets[y + 1]; ++k) wanted[y] += bench::item_at(k) * bench::item_at(columns[k]);
  }
  const par::array<const int> starts(offsets), column(columns);
  const par::array<const float> value = in.all, x = in.all.slice(0, rows).clone();
  const par::array<float> out(rows);
  const auto term = [=] __device__(int, int k) { return value[k] * x[column[k]]; };

  cusparseHandle_t library = nullptr;
  cusparseConstSpMatDescr_t matrix = nullptr;
  cusparseConstDnVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  const float one = 1, zero = 0;
  const auto require = [](cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
  };
  require(cusparseCreate(&library));
  require(cusparseCreateConstCsr(&matrix, rows, rows, n, starts.device_data(), column.device_data(),
                                 value.device_data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                 CUDA_R_32F));
  require(cusparseCreateConstDnVec(&from, rows, x.device_data(), CUDA_R_32F));
  require(cusparseCreateDnVec(&to, rows, out.device_data(), CUDA_R_32F));
  const auto call = [&](const auto& step, auto last) {
    require(step(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_32F,
                 CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const bench::device_buffer<char> room(bytes + 1);
  call(cusparseSpMV_preprocess, room.get());

  bench::contest contest("sparse product, " + kind, n, 8.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { par::sum_into(out, par::segments(starts), term); }, near_to(out, wanted));
  contest.enter(
      "cuSPARSE", [&] { static_cast<void>(out.device_data()), call(cusparseSpMV, room.get()); }, near_to(out, wanted));
  contest.run();
  cusparseDestroyDnVec(to), cusparseDestroyDnVec(from), cusparseDestroySpMat(matrix), cusparseDestroy(library);
}

void row_passes(const items& in, int width, bool is_softmax) {
  const int rows = n / width;
  const auto u = in.all.read_only().reshape(rows, width);
  const par::array<float, 2> v(rows, width);
  const auto softmax = [=] __device__(par::team t, int y) {
    const float top = t.maximum<float>(width, [=](int x) { return u(y, x); });
    const float scale = 1 / t.sum<float>(width, [=](int x) { return std::exp(u(y, x) - top); });
    t.for_each(width, [=](int x) { v(y, x) = std::exp(u(y, x) - top) * scale; });
  };
  const auto layer_norm = [=] __device__(par::team t, int y) {
    const float share = 1.0F / static_cast<float>(width),
                mean = t.sum<float>(width, [=](int x) { return u(y, x); }) * share;
    const float squares = t.sum<float>(width, [=](int x) { return (u(y, x) - mean) * (u(y, x) - mean); });
    const float scale = 1 / std::sqrt(squares * share + 1e-5F);
    t.for_each(width, [=](int x) { v(y, x) = (u(y, x) - mean) * scale; });
  };
  const auto is_right = [&](const bench::action& run) {
    v.fill(0);
    run();
    // The last row's softmax adds up to 1, and its normalised values have a mean square of 1.
    const std::vector<float> last = v.row(rows - 1).to_vector();
    return std::abs((is_softmax ? std::accumulate(last.begin(), last.end(), 0.0)
                                : std::inner_product(last.begin(), last.end(), last.begin(), 0.0) / width) -
                    1) < 1e-3;
  };
  bench::contest contest(is_softmax ? "softmax" : "layer norm", width, 8.0 * n, bench::wait_for_gpu);
  contest.enter(
      "par",
      [&] { is_softmax ? par::for_each(par::teams(rows), softmax) : par::for_each(par::teams(rows), layer_norm); },
      is_right);
  contest.enter(
      "copy",
      [&] { bench::check(cudaMemcpyAsync(v.device_data(), u.device_data(), 4UL * n, cudaMemcpyDeviceToDevice)); },
      [&](const bench::action& run) { return v.fill(-1), run(), v.get(rows - 1, width - 1) == bench::item_at(n - 1); });
  contest.run();
}

struct body_in_flight {
  float place[3], velocity[3], mass;
};

void struct_update() {
  constexpr int count = n / 7;
  const par::array<body_in_flight> all(count), copies(count);
  const auto move = [=] __device__(int i) {
    body_in_flight own = all[i];
    for (int axis = 0; axis < 3; ++axis) own.place[axis] += own.velocity[axis] += own.mass;
    own.mass *= 0.5F;
    all[i] = own;
  };
  const auto copy = [&] {
    bench::check(cudaMemcpyAsync(copies.device_data(), all.device_data(), 28UL * count, cudaMemcpyDeviceToDevice));
  };
  const auto ends_at = [&](const par::array<body_in_flight>& out, float place) {
    return [=](const bench::action& run) {
      return all.fill({{1, 1, 1}, {2, 2, 2}, 4}), run(), out.get(count - 1).place[2] == place;
    };
  };
  bench::contest contest("update 28-byte structs", count, 56.0 * count, bench::wait_for_gpu);
  contest.enter("par", [&] { par::for_each(count, move); }, ends_at(all, 7));
  contest.enter("copy", copy, ends_at(copies, 1));
  contest.run();
}

void shared_total(const items& in) {
  const par::array<const float> a = in.all;
  const par::array<float> total(1);
  const auto add = [=] __device__(int i, par::accumulator<float> sum) { sum[0] += a[i]; };
  const auto atomically = [=] __device__(int i) { par::atomic_add(total[0], a[i]); };
  bench::contest contest("shared total", n, 4.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { par::for_each(n, add, par::accumulate(total)); }, near_to(total, in.total));
  // A running total of floats rounds at every step.
  contest.enter("par, atomic_add", [&] { par::for_each(n, atomically); }, near_to(total, in.total, 0.05));
  in.enter_flat_sum(contest);
  contest.run();
}

void shared_table(int bins, bool skewed) {
  const auto keys = par::empty<int>(n);
  par::for_each(n, [=] __device__(int k) { keys[k] = bench::key_at(k, bins, skewed); });
  std::vector<double> wanted(bins);
  for (const int key : keys.to_vector()) ++wanted[key];
  const par::array<const int> key = keys;
  const par::array<int> table(bins);
  const auto count = [=] __device__(int i, par::accumulator<int> counts) { counts[key[i]] += 1; };
  const auto atomically = [=] __device__(int i) { par::atomic_add(table[key[i]], 1); };
  const auto with_cub = [&](void* room, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(room, bytes, key.device_data(), table.device_data(), bins + 1, 0, bins,
                                               n);
  };
  bench::contest contest(skewed ? "shared table, skewed" : "shared table, even", bins, 4.0 * n, bench::wait_for_gpu);
  contest.enter(
      "par", [&] { table.fill(0), par::for_each(n, count, par::accumulate(table)); }, near_to(table, wanted, 0));
  contest.enter("par, atomic_add", [&] { table.fill(0), par::for_each(n, atomically); }, near_to(table, wanted, 0));
  // CUB keeps a copy of the bins for each block, and a million of them would not fit its room.
  if (bins <= 4096) contest.enter("CUB", with_room(with_cub), near_to(table, wanted, 0));
  contest.run();
}

void table_of_bytes() {
  const auto bytes = par::empty<std::uint8_t>(4 * n);
  par::for_each(4 * n, [=] __device__(int k) { bytes[k] = static_cast<std::uint8_t>(bench::key_at(k, 256, false)); });
  const par::array<const std::uint8_t> key = bytes;
  const par::array<int> table(256);
  const auto with_cub = [&](void* room, std::size_t& size) {
    return cub::DeviceHistogram::HistogramEven(room, size, key.device_data(), table.device_data(), 257, 0, 256, 4 * n);
  };
  const auto count = [=] __device__(int i, par::accumulator<int> counts) { ++counts[key[i]]; };
  const auto sevens = par::count_if(4 * n, [=] __device__(int i) { return key[i] == 7; });
  const bench::checker counts = [&](const bench::action& run) { return table.fill(-1), run(), table.get(7) == sevens; };
  bench::contest contest("shared table, bytes", 256, 4.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { table.fill(0), par::for_each(4 * n, count, par::accumulate(table)); }, counts);
  contest.enter("CUB", with_room(with_cub), counts);
  contest.run();
}

struct is_kept {
  const int* key;
  int percent;
  __device__ bool operator()(par::index_t i) const { return key[i] < percent; }
};

void selection(int percent) {
  const auto keys = par::empty<int>(n);
  par::for_each(n, [=] __device__(int k) { keys[k] = bench::key_at(k, 100, false); });
  const par::array<const int> key = keys;
  const auto passes = [=] __device__(int i) { return key[i] < percent; };
  const auto wanted = par::sum<par::index_t>(n, [=] __device__(int i) { return key[i] < percent ? i : 0; });
  const auto append = [=] __device__(int i, par::appender<par::index_t> out) {
    if (key[i] < percent) out.push_back(i);
  };
  const par::append_buffer<par::index_t> buffer(n);
  const par::array<par::index_t> room(n), count(1);
  par::array<par::index_t> found;
  const auto with_cub = [&](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::If(memory, bytes, thrust::counting_iterator<int>(0), room.device_data(),
                                 count.device_data(), n, is_kept{key.device_data(), percent});
  };
  const auto adds_up = [=](const auto& items) {
    return [=](const bench::action& run) { return run(), par::sum<par::index_t>(items()) == wanted; };
  };
  bench::contest contest("select indices", percent, (4 + 0.08 * percent) * n, bench::wait_for_gpu);
  contest.enter(
      "par, append_to", [&] { buffer.clear(), par::for_each(n, append, par::append_to(buffer)); },
      adds_up([&] { return buffer.items(); }));
  contest.enter("par, indices_where", [&] { found = par::indices_where(n, passes); }, adds_up([&] { return found; }));
  contest.enter("CUB", with_room(with_cub), adds_up([&] { return room.slice(0, count.get(0)); }));
  contest.run();
}

}  // namespace nested

void bench::suite() {
  const nested::items in;
  for (const int rows : {1 << 7, 1 << 14, 1 << 21}) {
    if (is_wanted("row sums")) line_sums(in, rows, 1);
    if (is_wanted("column sums")) line_sums(in, rows, 0);
  }
  for (const std::string kind : {"even", "power law", "mostly empty", "one half"}) {
    if (is_wanted("segments, " + kind)) segment_sums(in, kind);
  }
  for (const std::string kind : {"banded", "power law"}) {
    if (is_wanted("sparse product, " + kind)) sparse_product(in, kind);
  }
  for (const int width : {32, 1024, 32'768}) {
    if (is_wanted("softmax")) row_passes(in, width, true);
    if (is_wanted("layer norm")) row_passes(in, width, false);
  }
  if (is_wanted("update 28-byte structs")) nested::struct_update();
  if (is_wanted("shared total")) shared_total(in);
  for (const int bins : {256, 4096, 1 << 20}) {
    if (is_wanted("shared table, even")) nested::shared_table(bins, false);
    if (is_wanted("shared table, skewed")) nested::shared_table(bins, true);
  }
  if (is_wanted("shared table, bytes")) nested::table_of_bytes();
  for (const int percent : {1, 50}) {
    if (is_wanted("select indices")) nested::selection(percent);
  }
}
