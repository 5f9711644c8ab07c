#include "base/pool.hpp"

#include "base/process.hpp"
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

constinit std::atomic<pool*> the_pool{nullptr};
[[maybe_unused]] const bool pool_watches_fork = watch_fork(nullptr, nullptr, [] { the_pool = nullptr; });

/// Spins until `done`, or for `patience`. Returns whether it is done.
template <class Done>
bool spin_until(const Done& done) {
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
  return once(
      [] { return static_cast<int>(settings::read_number("PAR_THREADS", 1, 4096).value_or(os::usable_cores())); });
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
  round_.notify_all();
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

void pool::run(index_t begin, index_t end, const cuts& chunks, chunk_function chunk, int lanes) {
  // While another thread's loop has the pool, this one works alone.
  while (begin < end && (threads_ == 1 || taken_.exchange(true, std::memory_order_acquire))) {
    const index_t stop = begin + std::min(chunks.grain, end - begin);
    if (!chunk(begin, stop, 0)) return;
    begin = stop;
  }
  if (begin == end) return;
  chunk_ = &chunk;
  cuts_ = chunks;
  std::fegetenv(&float_mode_);
  run_together(begin, end, std::min(lanes, threads_));
  taken_.store(false, std::memory_order_release);
}

void pool::run_together(index_t begin, index_t end, int lanes) {
  lanes_ = lanes;
  stopped_.store(false, std::memory_order_relaxed);
  const index_t unit = cuts_.unit, units = (end - begin) / unit;
  for (int lane = 0; lane < lanes; ++lane) {
    shares_[lane].next.store(begin, std::memory_order_relaxed);
    begin += (units / lanes + (lane < units % lanes ? 1 : 0)) * unit;
    shares_[lane].end = lane + 1 == lanes ? end : begin;
  }
  gate_.fetch_or(open, std::memory_order_release);
  round_.fetch_add(1);
  if (sleepers_.load() > 0) round_.notify_all();
  take_chunks(0);
  if (gate_.fetch_and(~open, std::memory_order_acq_rel) != open) await_helpers();
}

void pool::take_chunks(int lane) {
  // The caller goes all the way round, since a helper may never come.
  const int shares = lane > 0 && cuts_.is_short ? std::min(lanes_, 2) : lanes_;
  for (int visited = 0; visited < shares; ++visited) {
    share& from = shares_[(lane + visited) % lanes_];
    index_t begin = from.next.load(std::memory_order_relaxed);
    while (begin < from.end && !stopped_.load(std::memory_order_relaxed)) {
      const index_t end = begin + std::min(cuts_.grain, from.end - begin);
      if (!from.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
      if (!(*chunk_)(begin, end, lane)) stopped_.store(true, std::memory_order_relaxed);
      begin = end;
    }
  }
}

void pool::serve(int lane) {
  for (std::uint32_t round = 0;;) {
    await_round(round);
    round = round_.load(std::memory_order_acquire);
    if ((gate_.fetch_add(1, std::memory_order_acq_rel) & open) != 0 && lane < lanes_) {
      std::fesetenv(&float_mode_);
      take_chunks(lane);
    }
    gate_.fetch_sub(1, std::memory_order_release);
  }
}

void pool::await_round(std::uint32_t last_round) {
  if (spin_until([&] { return round_.load(std::memory_order_relaxed) != last_round; })) return;
  ++sleepers_;
  round_.wait(last_round);
  --sleepers_;
}

void pool::await_helpers() {
  const auto all_out = [&] { return gate_.load(std::memory_order_acquire) == 0; };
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
