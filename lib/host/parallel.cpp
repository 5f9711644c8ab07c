#include "host/parallel.hpp"

#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "host/stage_buffers.hpp"
#include "host/vectors.hpp"
#include "os/escape.hpp"
#include "profile/profile.hpp"

#include <par/detail/base/mode.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <future>
#include <optional>
#include <utility>

namespace par::detail::host {
namespace {

using clock = std::chrono::steady_clock;
using chunk_body = std::function<void(index_t, index_t)>;

/// Handing work to the pool costs about this much, and less while its threads are awake.
float inline_nanoseconds() {
  const auto threads = static_cast<float>(std::min(thread_count(), 24));
  return pool::has_started() && pool::instance().is_awake() ? 2000 + 100 * threads : 3000 + 500 * threads;
}
/// A thread's share of a loop that is too short to be worth balancing.
constexpr float short_share_nanoseconds = 40'000;
/// Short enough to balance uneven bodies and uneven cores, and long enough to hide the cost of taking a chunk.
constexpr float chunk_nanoseconds = 4000;

/// A thread is in one while it runs a chunk.
class body_scope {
 public:
  explicit body_scope(stage_buffers* stages = stage_buffers::of_caller, int lane = 0) {
    mode.lane = pool_lane{lane};
    if (stages != nullptr) stages->open_own();
  }

 private:
  value_scope<bool> inside_{mode.in_host_body, true};
  value_scope<std::uintptr_t> stack_{mode.body_stack, reinterpret_cast<std::uintptr_t>(this)};
  /// A failure under noexcept skips the scope that would restore it.
  value_scope<rng*> generator_{mode.generator, nullptr};
};

float nanoseconds_since(clock::time_point start) {
  return std::chrono::duration<float, std::nano>(clock::now() - start).count();
}

pool::cuts cuts_for(index_t count, float nanoseconds_each, bool are_indices) {
  const index_t share = count / thread_count() + 1;
  const float timed = nanoseconds_each > 0 ? chunk_nanoseconds / nanoseconds_each : static_cast<float>(share) / 64;
  const auto grain = static_cast<index_t>(std::clamp(timed, 1.0F, static_cast<float>(share)));
  // Whole cache lines, whatever the element size. A heavy body still needs whole vectors, while enough chunks are left.
  const index_t unit = grain >= 256 ? 64
                       : are_indices && mode.vectors != vector_set::none
                           ? std::min<index_t>(power_of_two_within(share / 8), 32)
                           : 1;
  return {parts_in(grain, unit) * unit, share >= 1024 ? 64 : unit,
          nanoseconds_each > 0 && nanoseconds_each * static_cast<float>(share) < short_share_nanoseconds};
}

/// A check that failed under noexcept has skipped destructors, so the loop's other threads may wait for ever for a
/// lock. Unless the loop ends soon, this ends the program, as C++ would have at once.
std::future<void> watch_for_deadlock(std::future<void> loop_end, const std::exception& failure) {
  return std::async(std::launch::async, [loop_end = std::move(loop_end), message = std::string(failure.what())] {
    if (loop_end.wait_for(std::chrono::seconds(5)) == std::future_status::ready) return;
    std::fprintf(stderr,
                 "%s\n  That was under noexcept, so no destructors ran, and the loop's other threads seem to wait for "
                 "a lock. Remove noexcept from the function that takes it\n",
                 message.c_str());
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  });
}

/// Returns the nanoseconds that a position took on one thread.
float run_on_pool(index_t begin, index_t end, const pool::cuts& cuts, const chunk_body& chunk) {
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  float own_nanoseconds = 0;
  index_t own_positions = 0;
  std::atomic<bool> is_watched{false};
  std::future<void> watch;
  // It is destroyed first, which lets the watch end.
  std::optional<std::promise<void>> loop_end;
  const auto guarded = [&, vectors = mode.vectors, stages = stage_buffers::of_caller](index_t from, index_t to,
                                                                                      int lane) {
    try {
      const value_scope as_the_caller(mode.vectors, vectors);
      const body_scope inside(stages, lane);
      const auto start = lane == 0 ? clock::now() : clock::time_point{};
      chunk(from, to);
      if (lane == 0) {
        own_nanoseconds += nanoseconds_since(start);
        own_positions += to - from;
      }
      return true;
    } catch (const kernel_error& check) {
      if (os::take_escape_note() && !is_watched.exchange(true))
        watch = watch_for_deadlock(loop_end.emplace().get_future(), check);
      if (!failed.exchange(true)) failure = std::current_exception();
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    return false;
  };
  const auto start = clock::now();
  pool::instance().run(begin, end, cuts, chunk_function(guarded));
  if (failure) std::rethrow_exception(failure);
  // The caller's chunks may have been the cheap ones, which the time that it then waited gives away.
  const float waited = std::max(nanoseconds_since(start) - own_nanoseconds - 2 * short_share_nanoseconds, 0.0F);
  return own_nanoseconds / static_cast<float>(std::max<index_t>(own_positions, 1)) +
         waited / static_cast<float>(end - begin);
}

float pool_start_nanoseconds() { return 1e5F + 5e4F * static_cast<float>(thread_count()); }

/// What loops have spent alone because the pool had not started. Once that would have paid for it, it starts.
constinit std::atomic<float> nanoseconds_without_pool{0};

/// Works alone for as long as the rest seems to take less than starting the pool would. Returns the positions done.
index_t run_before_pool(index_t count, const chunk_body& chunk, float& nanoseconds_each) {
  const auto threads = static_cast<index_t>(thread_count());
  const float start_nanoseconds = pool_start_nanoseconds();
  const body_scope inside;
  index_t done = 0;
  // If the body is heavy after all, the first part has cost a sixteenth of the loop's time at most.
  for (index_t part = std::min<index_t>(count / (16 * threads), 1024); part > 0;
       part = std::min(4 * part, count - done)) {
    const auto start = clock::now();
    chunk(done, done + part);
    done += part;
    const float took = nanoseconds_since(start);
    nanoseconds_each = took / static_cast<float>(part);
    nanoseconds_without_pool.fetch_add(took, std::memory_order_relaxed);
    // A very short part is mostly its own start.
    if (took > start_nanoseconds / 16 && nanoseconds_each * static_cast<float>(count) > start_nanoseconds) break;
  }
  return done;
}

}  // namespace

void run_chunks(std::atomic<float>& pace, index_t count, const chunk_body& chunk, bool are_indices) {
  if (mode.in_host_body) return chunk(0, count);

  float each = pace.load(std::memory_order_relaxed);
  index_t done = 0;
  if (count == 1 || (each > 0 && each * static_cast<float>(count) < inline_nanoseconds())) {
    // A first part shows whether the body is as cheap as it was.
    const body_scope inside;
    const auto start = clock::now();
    done = count < 1024 ? (count + 7) / 8 : count / 512 * 64;
    chunk(0, done);
    if (done < count && nanoseconds_since(start) < inline_nanoseconds()) chunk(std::exchange(done, count), count);
    each = nanoseconds_since(start) / static_cast<float>(done);
  } else if (!pool::has_started() && (each == 0 || nanoseconds_without_pool < pool_start_nanoseconds())) {
    done = run_before_pool(count, chunk, each);
  }
  if (profile::is_active()) {
    constexpr std::array sets{"", ", apart", ", avx2", ", avx512"};
    profile::note_shape(
        text(done == count ? "inline" : text(thread_count(), " threads"), sets.at(static_cast<int>(mode.vectors))));
  }
  if (done < count) each = run_on_pool(done, count, cuts_for(count - done, each, are_indices), chunk);
  pace.store(each, std::memory_order_relaxed);
}

timed_parts::timed_parts(std::atomic<float>& pace, index_t size, index_t lines, index_t width, index_t shortest)
    : pace_(pace), lines_(lines) {
  // A part is long enough to hide what starting it costs, and otherwise short, so that the load stays even.
  constexpr float part_nanoseconds = 3000;
  const float each = pace.load(std::memory_order_relaxed) * static_cast<float>(width);
  const auto timed = static_cast<index_t>(each > 0 ? std::min(part_nanoseconds / each, 1e9F) : 1);
  // Even a short line has several parts, so that run_chunks can notice a body that has become slow.
  const index_t longest = lines > 1 ? size : size / 8;
  length = power_of_two_over(
      std::max({parts_in(size, parts_in(index_t{64} * thread_count(), lines)), std::min(timed, longest), shortest}));
  count = parts_in(size, length);
  positions_each_ = static_cast<float>(size * width) / static_cast<float>(count);
}

void timed_parts::run(const chunk_body& some) const {
  std::atomic<float> each = pace_.load(std::memory_order_relaxed) * positions_each_;
  run_chunks(each, count * lines_,
             [&](index_t begin, index_t end) { os::call_with_escape([&] { some(begin, end); }); });
  pace_.store(each / positions_each_, std::memory_order_relaxed);
}

}  // namespace par::detail::host
