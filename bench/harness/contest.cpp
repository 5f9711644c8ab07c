#include "harness/contest.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <par/device.hpp>
#include <thread>
#include <utility>

namespace bench {
namespace {

constexpr int rounds = 15, rounds_of_slow_work = 5;
constexpr double slow_seconds = 0.05;
/// A batch is long enough to hide the wait at its end.
constexpr double batch_seconds = 5e-3;
constexpr int warm_up_runs = 64;
constexpr double longest_warm_up_seconds = 0.25;

bool wrong_result = false;

}  // namespace

bool any_wrong() { return wrong_result; }

contest::contest(std::string work, std::int64_t size, double bytes, action wait)
    : work_(std::move(work)), size_(size), bytes_(bytes), wait_(std::move(wait)) {}

void contest::enter(std::string peer, action run, checker check) {
  entries_.push_back({std::move(peer), std::move(run), std::move(check), 1, {}});
}

void contest::enter_self_timed(std::string peer, std::function<double()> run) {
  enter(std::move(peer), [] {}, [=](const action& /*run*/) { return run() >= 0; });
  entries_.back().self_timed = std::move(run);
}

double contest::seconds_each(const entry& timed, int runs) const {
  if (timed.self_timed) return timed.self_timed();
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) timed.run();
  wait_();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

void contest::warm_up(entry& cold) const {
  if (cold.self_timed) return;
  seconds_each(cold, 1);
  double spent = 0;
  for (int run = 0; run < warm_up_runs && spent < longest_warm_up_seconds; ++run) spent += seconds_each(cold, 1);
  while (seconds_each(cold, cold.batch) * cold.batch < batch_seconds) cold.batch *= 2;
}

void contest::run() {
  wait_();
  for (entry& each : entries_) warm_up(each);
  for (int round = 0; round < rounds; ++round) {
    for (entry& each : entries_) {
      const bool is_slow = round > 0 && each.seconds.back() > slow_seconds;
      if (is_slow && round >= rounds_of_slow_work) continue;
      std::this_thread::sleep_for(rest_);
      // Its data and its threads are then as they would be in a program of its own.
      if (!is_slow && !each.self_timed) seconds_each(each, each.batch / 4 + 1);
      each.seconds.push_back(seconds_each(each, each.batch));
    }
  }
  for (entry& each : entries_) {
    const bool correct = each.check([&] {
      wait_();
      each.run();
      wait_();
    });
    wrong_result |= !correct;
    report(each, correct);
  }
}

void contest::report(entry& timed, bool correct) const {
  std::ranges::sort(timed.seconds);
  const std::size_t count = timed.seconds.size();
  const double median = timed.seconds[count / 2];
  const double spread = (timed.seconds[count * 3 / 4] - timed.seconds[count / 4]) / median;
  std::printf(R"({"work": "%s", "size": %lld, "bytes": %.0f, "peer": "%s", "seconds": %.6g, "spread": %.4f, )"
              R"("correct": %s, "device": "%s"})"
              "\n",
              work_.c_str(), static_cast<long long>(size_), bytes_, timed.peer.c_str(), median, spread,
              correct ? "true" : "false", par::current_device().name().c_str());
  std::fflush(stdout);
  std::fprintf(stderr, "%-24s %11lld  %-22s %11.2f us +-%4.1f%%", work_.c_str(), static_cast<long long>(size_),
               timed.peer.c_str(), median * 1e6, 50 * spread);
  if (bytes_ > 0) std::fprintf(stderr, " %7.0f GB/s", bytes_ / median * 1e-9);
  std::fputs(correct ? "\n" : "  WRONG RESULT\n", stderr);
}

}  // namespace bench
