// par::automatic() beside the threads that it replaces, and beside each fixed device.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>

#include "harness/contest.hpp"
#include "harness/problem.hpp"
#include "harness/threads.hpp"

namespace bench {
namespace {

PAR_FN void kernel(int i, par::view<const float> a, par::view<const float> b, par::view<float> c) {
  c[i] = a[i] + b[i];
}

struct threaded_add {
  static constexpr std::array ways{"par, automatic", "std::thread", "one thread"};
  int count;
  std::vector<float> a = std::vector<float>(count, 1), b = std::vector<float>(count, 2), c = std::vector<float>(count);

  void run(int way) {
    const auto serially = [x = a.data(), y = b.data(), z = c.data()](int begin, int end) {
      for (int i = begin; i < end; ++i) z[i] = x[i] + y[i];
    };
    if (way == 0) par::for_each(count, par::fn<kernel>, a, b, c);
    if (way == 1) in_threads(count, serially);
    if (way == 2) serially(0, count);
  }
  bool is_right() const { return std::ranges::count(c, 3.0F) == count; }
};

/// Tells a new process which way to add how many elements, once.
constexpr const char* errand = "PAR_BENCH_ONCE";

void add_once_and_print(const char* orders) {
  int way = 0, count = 0;
  std::istringstream(orders) >> way >> count;
  // The threads ask par how many cores there are, which is not theirs to pay for.
  if (way == 1) (void)par::cpu();
  threaded_add problem{count};
  const auto start = std::chrono::steady_clock::now();
  problem.run(way);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::printf("%.9g\n", problem.is_right() ? took.count() : -1);
}

double seconds_in_new_process(int way, int count) {
  std::ostringstream command;
  command << "PAR_DEVICE=auto PAR_CACHE=0 " << errand << "='" << way << ' ' << count << "' "
          << std::filesystem::read_symlink("/proc/self/exe");
  std::array<char, 64> answer{'-', '1'};
  FILE* const child = popen(command.str().c_str(), "r");  // NOLINT(bugprone-command-processor): it runs itself
  const bool has_answered = std::fgets(answer.data(), answer.size(), child) != nullptr;
  return pclose(child) == 0 && has_answered ? std::stod(answer.data()) : -1;
}

void beside_threads(int count) {
  if (const std::string work = "automatic add, once"; is_wanted(work)) {
    contest peers(work, count, 12.0 * count);
    for (int way = 0; way < 3; ++way) {
      peers.enter_self_timed(threaded_add::ways.at(way), [=] { return seconds_in_new_process(way, count); });
    }
    peers.run();
  }
  if (const std::string work = "automatic add, repeated"; is_wanted(work)) {
    const auto guard = par::use(par::automatic());
    threaded_add problem{count};
    const checker check = [&](const action& run) {
      std::ranges::fill(problem.c, 0);
      run();
      return problem.is_right();
    };
    contest peers(work, count, 12.0 * count);
    peers.let_pools_rest();
    for (int way = 0; way < 3; ++way) peers.enter(threaded_add::ways.at(way), [&, way] { problem.run(way); }, check);
    peers.run();
  }
}

struct device_in_use {
  explicit device_in_use(const par::device& where) : guard(par::use(where)) {}
  par::device_guard guard;
};

/// Each peer has arrays of its own, which stay where its loops leave them.
template <class Body, class T>
void beside_fixed_devices(const std::string& name, int count, bool is_resident) {
  const std::string work = "automatic " + name + (is_resident ? ", resident" : ", on vectors");
  if (!is_wanted(work)) return;
  const problem<Body, T> posed{{count}};
  const std::vector<T> a = posed.make(0).to_vector(), b = posed.make(1).to_vector();
  std::vector<T> c(count);
  std::vector<std::pair<const char*, par::device>> devices{{"par, automatic", par::automatic()},
                                                           {"par, CPU", par::cpu()}};
  if (par::current_device().is_gpu()) devices.emplace_back("par, GPU", par::current_device());

  // A program chooses its device once, so the guard changes only when the peer does.
  std::optional<device_in_use> guard;
  contest peers(work, count, posed.bytes(), par::synchronize);
  peers.let_pools_rest();
  for (const auto& [peer, where] : devices) {
    const par::array<T> x(a), y(b), z(count);
    const action run = [&, x, y, z, device = where] {
      if (par::current_device() != device) guard.emplace(device);
      is_resident ? par::for_each(count, Body{}, x.read_only(), y.read_only(), z)
                  : par::for_each(count, Body{}, a, b, c);
    };
    peers.enter(peer, run, [&, z](const action& once) {
      std::ranges::fill(c, 0);
      z.fill(0);
      once();
      if (is_resident) par::copy(z, c);
      for (int i = count - 1; i >= 0; i -= count / 10007 + 1) {
        if (!agree(c[i], posed.answer(i))) return false;
      }
      return true;
    });
  }
  peers.run();
}

}  // namespace

void suite() {
  if (const char* const orders = std::getenv(errand)) return add_once_and_print(orders);
  for (const int count : {1000, 1 << 14, 1 << 17, 1 << 20, 1 << 23, 1 << 26, 1 << 28}) beside_threads(count);
  for (const bool is_resident : {false, true}) {
    for (const int count : {1000, 1 << 16, 1 << 20, 1 << 24}) {
      beside_fixed_devices<add, float>("add", count, is_resident);
      beside_fixed_devices<polynomial, float>("polynomial", count, is_resident);
      beside_fixed_devices<collatz, std::uint32_t>("Collatz", count, is_resident);
    }
  }
}

}  // namespace bench
