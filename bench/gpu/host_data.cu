// Data that starts and ends on the host, beside the rate of the link; and broadcasting, beside a copy.
#include <unistd.h>

#include <filesystem>
#include <par/algorithms.hpp>
#include <par/file.hpp>

#include "harness/bodies.hpp"
#include "harness/contest.hpp"
#include "harness/cuda.hpp"

namespace bench {
namespace {

/// cudaMemcpy from the driver's pinned memory, which is the most that the link gives.
class plain_upload {
 public:
  explicit plain_upload(std::size_t count) : to_(count) { check(cudaMallocHost(&from_, to_.bytes())); }
  ~plain_upload() { cudaFreeHost(from_); }
  plain_upload(const plain_upload&) = delete;
  plain_upload& operator=(const plain_upload&) = delete;

  void enter_in(contest& peers) const {
    const action upload = [this] { check(cudaMemcpy(to_.get(), from_, to_.bytes(), cudaMemcpyHostToDevice)); };
    peers.enter("upload", upload, [this](const action& run) {
      std::fill_n(from_, to_.size(), 5.0F);
      run();
      return to_.to_vector().back() == 5;
    });
  }

  /// The link may be slower while it carries both ways. `back` is pinned.
  void enter_with_download(contest& peers, std::span<float> back) const {
    const auto held = par::full<float>(back.size(), 7);
    const action both = [this, back, held, up = par::stream(), down = par::stream()] {
      check(cudaMemcpyAsync(to_.get(), from_, to_.bytes(), cudaMemcpyHostToDevice,
                            static_cast<cudaStream_t>(up.native())));
      check(cudaMemcpyAsync(back.data(), held.read_only().device_data(), back.size_bytes(), cudaMemcpyDeviceToHost,
                            static_cast<cudaStream_t>(down.native())));
      wait_for_gpu();
    };
    peers.enter("upload and download", both,
                [back](const action& run) { return back.back() = 0, run(), back.back() == 7; });
  }

 private:
  device_buffer<float> to_;
  float* from_ = nullptr;
};

template <class Vector>
struct addends {
  int count;
  const Vector a = Vector(count, 1), b = Vector(count, 2);
  Vector c = Vector(count);

  void in_pieces() {
    par::for_each(count, add{}, par::streamed(a), par::streamed(b), par::streamed(par::overwrite(c)));
  }
  checker check() {
    return [this](const action& run) {
      std::ranges::fill(c, 0);
      run();
      return std::ranges::count(c, 3.0F) == count;
    };
  }
};

void streamed_add(int count) {
  const std::string work = "streamed add";
  if (!is_wanted(work)) return;
  addends<std::vector<float>> plain{count};
  addends<std::vector<float, par::pinned_allocator<float>>> pinned{count};
  const plain_upload link(std::size_t{2} * count);
  contest peers(work, count, 8.0 * count);
  peers.enter("par, with copies", [&] { par::for_each(count, add{}, plain.a, plain.b, plain.c); }, plain.check());
  peers.enter("par, streamed", [&] { plain.in_pieces(); }, plain.check());
  peers.enter("par, streamed and pinned", [&] { pinned.in_pieces(); }, pinned.check());
  link.enter_in(peers);
  link.enter_with_download(peers, pinned.c);
  peers.run();
}

void sum_of_file() {
  const std::string work = "sum of a file";
  if (!is_wanted(work)) return;
  constexpr int count = 1 << 28;
  const auto path = std::filesystem::temp_directory_path() / ("par_bench_" + std::to_string(getpid()));
  float resident = 0, total = 0;
  {
    const auto made = par::create_file<float>(path, count);
    par::for_each(count, [=] __device__(int i) { made[i] = static_cast<float>(add::scramble(i)) * 0x1p-32F; });
    resident = par::sum<float>(made);
  }
  const auto file = par::map_file<const float>(path);
  std::filesystem::remove(path);

  const std::size_t usual_limit = par::current_device().memory_limit();
  par::current_device().set_memory_limit(count * sizeof(float) / 4);
  const plain_upload link(count);
  contest peers(work, count, 4.0 * count);
  peers.enter(
      "par, streamed", [&] { total = par::sum<float>(par::streamed(file)); },
      [&](const action& run) {
        total = 0;
        run();
        return total == resident;
      });
  link.enter_in(peers);
  peers.run();
  par::current_device().set_memory_limit(usual_limit);
}

void broadcast() {
  const std::string work = "map_into, row and column";
  if (!is_wanted(work)) return;
  constexpr int side = 1 << 14;
  const auto table = par::full<float>(par::ndrange(side, side), 1), column = par::full<float>(par::ndrange(side, 1), 2);
  const auto row = par::full<float>(side, 3);
  const par::array<float, 2> out(side, side);
  const auto sums_to = [=](double each) -> checker {
    return [=](const action& run) {
      out.fill(0);
      run();
      return par::sum<double>(out.flat()) == each * side * side;
    };
  };
  const auto scale_and_shift = [] __device__(float value, float scale, float shift) { return value * scale + shift; };
  contest peers(work, out.size(), 8.0 * side * side, wait_for_gpu);
  peers.enter("par", [=] { par::map_into(out, scale_and_shift, table, column, row); }, sums_to(5));
  const action copy = [=] {
    check(cudaMemcpyAsync(out.device_data(), table.read_only().device_data(), out.size() * sizeof(float),
                          cudaMemcpyDeviceToDevice));
  };
  peers.enter("copy", copy, sums_to(1));
  peers.run();
}

}  // namespace

void suite() {
  for (const int count : {1 << 20, 1 << 23, 1 << 26, 1 << 28}) streamed_add(count);
  sum_of_file();
  broadcast();
}

}  // namespace bench
