#include "base/pool.hpp"

#include "base/process.hpp"
#include "base/rounding.hpp"
#include "base/settings.hpp"
#include "os/nodes.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>

namespace par::detail::host {
namespace {

using clock = std::chrono::steady_clock;

/// Long enough to span the gap between a program's loops; waking a sleeper costs tens of microseconds.
constexpr std::chrono::microseconds patience{200};

constexpr int most_threads = 4096;

constinit std::atomic<pool*> the_pool{nullptr};
[[maybe_unused]] const bool pool_watches_fork = watch_fork(nullptr, nullptr, [] { the_pool = nullptr; });

/// Spins until `done`, or for `patience`. Returns whether it is done.
template <class Done>
bool spin_until(const Done& done) {
  if (done()) return true;
  const auto deadline = clock::now() + patience;
  do {
    for (int spin = 0; spin < 64; ++spin) {
      if (done()) return true;
      os::relax();
    }
  } while (clock::now() < deadline);
  return false;
}

}  // namespace

int thread_count() {
  return once([] {
    return static_cast<int>(settings::read_number("PAR_THREADS", 1, most_threads).value_or(os::usable_cores()));
  });
}

pool& pool::instance() {
  if (pool* const known = the_pool.load(std::memory_order_acquire)) return *known;
  const int threads = thread_count();
  const std::scoped_lock lock(bookkeeping());
  if (the_pool == nullptr) the_pool = new pool(threads);
  return *the_pool;
}

bool pool::has_started() { return the_pool.load(std::memory_order_relaxed) != nullptr; }

pool::pool(int threads) : shares_(threads) {
  // Without futexes, the standard library makes its table of waiters at the first use, and registers it with atexit. A
  // worker that did so while the process exits would deadlock with a loop in a static destructor.
  alarms_.notify_all();
  // A page lies on the node that touched it first. Each lane always starts on the same share, so it stays on one node,
  // and each node has lanes in proportion to its cores. With few threads, the system knows better where there is room.
  const std::vector<int> allowed = os::allowed_cores();
  const auto nodes = os::cores_by_node(allowed);
  std::vector<const std::vector<int>*> homes;
  for (const std::vector<int>& cores : nodes) homes.insert(homes.end(), cores.size(), &cores);
  const bool has_homes = nodes.size() > 1 && 2 * static_cast<std::size_t>(threads) >= allowed.size();
  try {
    for (; threads_ < threads; ++threads_) {
      std::thread([this, lane = threads_, home = has_homes ? *homes[threads_ * homes.size() / threads] : allowed] {
        // A new thread has the affinity of its maker, which may be pinned to one core.
        if (!home.empty()) os::stay_on(home);
        serve(lane);
      }).detach();
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that did start are enough
  }
}

void pool::run(index_t begin, index_t end, const cuts& chunks, chunk_function chunk) {
  // While another thread's loop has the pool, this one works alone.
  while (begin < end && (threads_ == 1 || is_taken_.exchange(true, std::memory_order_acquire))) {
    const index_t stop = begin + std::min(chunks.grain, end - begin);
    if (!chunk(begin, stop, 0)) return;
    begin = stop;
  }
  if (begin == end) return;

  constexpr index_t most_chunks = INT32_MAX / most_threads;
  const index_t longest_share = parts_in(parts_in(end - begin, chunks.unit), threads_) * chunks.unit;
  const index_t grain = std::max(chunks.grain, parts_in(longest_share, most_chunks));
  const tally offer{offer_.load(std::memory_order_relaxed).round + 1,
                    static_cast<std::uint32_t>(parts_in(longest_share, grain) & INT32_MAX), chunks.is_short};
  const os::float_mode float_mode = os::float_mode::of_this_thread();
  // These stores come together, since the helpers keep reading their cache line.
  chunk_ = chunk, begin_ = begin, end_ = end, grain_ = grain, unit_ = chunks.unit, float_mode_ = float_mode;
  stopped_.store(false, std::memory_order_relaxed);
  offer_ = offer;
  if (sleepers_ > 0) ++alarms_, alarms_.notify_all();
  take_chunks(0, offer);
  await_helpers(offer);
  is_taken_.store(false, std::memory_order_release);
}

bool pool::run_chunk(int owner, std::uint32_t number, int lane) const {
  const index_t units = parts_in(end_ - begin_, unit_), each = units / threads_, longer = units % threads_;
  const auto start_of = [&](index_t of) { return std::min(begin_ + (of * each + std::min(of, longer)) * unit_, end_); };
  const index_t first = start_of(owner) + number * grain_, last = std::min(first + grain_, start_of(owner + 1));
  return first >= last || (*chunk_)(first, last, lane);
}

void pool::take_chunks(int lane, tally offer) {
  tally finished{offer.round};
  // The caller goes all the way round, since a helper may never come.
  const int shares = lane > 0 && offer.is_short != 0 ? 1 : threads_;
  for (int visited = 0, owner = lane; visited < shares; ++visited, owner = owner + 1 < threads_ ? owner + 1 : 0) {
    const std::uint32_t before = finished.chunks;
    for (tally seen = shares_[owner].taken;;) {
      const bool is_fresh = seen.round != offer.round;
      if (is_fresh ? offer_.load().round != offer.round : seen.chunks == offer.chunks) break;
      const std::uint32_t number = is_fresh ? 0 : seen.chunks;
      const bool is_stopped = stopped_.load(std::memory_order_relaxed);
      const tally taken{offer.round, (is_stopped ? offer.chunks : number + 1) & INT32_MAX};
      if (!shares_[owner].taken.compare_exchange_weak(seen, taken)) continue;
      if (lane > 0 && finished.chunks == 0) float_mode_.adopt();
      if (!is_stopped && !run_chunk(owner, number, lane)) stopped_.store(true, std::memory_order_relaxed);
      finished.chunks = (finished.chunks + taken.chunks - number) & INT32_MAX;
      seen = taken;
    }
    if (finished.chunks != before) shares_[lane].finished.store(finished, std::memory_order_release);
  }
}

void pool::serve(int lane) {
  for (tally offer;;) take_chunks(lane, offer = await_offer(offer.round));
}

pool::tally pool::await_offer(std::uint32_t last_round) {
  tally offer;
  const auto is_new = [&] { return (offer = offer_).round != last_round; };
  while (!spin_until(is_new)) {
    const std::uint32_t alarms = alarms_;
    ++sleepers_;
    if (!is_new()) alarms_.wait(alarms);
    --sleepers_;
  }
  return offer;
}

void pool::await_helpers(tally offer) {
  const auto all_out = [&] {
    index_t left = index_t{offer.chunks} * threads_;
    for (int lane = 0; lane < threads_; ++lane) {
      const tally finished = shares_[lane].finished.load(std::memory_order_acquire);
      if (finished.round == offer.round) left -= finished.chunks;
    }
    return left == 0;
  };
  for (int waits = 0; !spin_until(all_out); ++waits) {
    // A helper may have lost its core, or hold one very long index.
    if (waits < 50) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(patience);
    }
  }
}

}  // namespace par::detail::host
