// The interface that each back end implements: an ordered queue of work, with or without memory of its own.
#pragma once

#include "base/row_layout.hpp"
#include "device/lineage.hpp"

#include <par/config.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace par::detail {

class backend;
class binding;
class choosing_queue;
class device_queue;
class queue;
class work;
struct body_usage;
struct class_info;
struct signature;
struct task;

/// The time at which a queue reached some point.
class stamp {
 public:
  virtual ~stamp() = default;
  virtual bool is_reached() = 0;
  /// Waits for both. They come from one device.
  virtual double seconds_since(stamp& earlier) = 0;
  void wait() { seconds_since(*this); }
};

struct queue_returner {
  void operator()(queue* lent) const noexcept;
};
using queue_lease = std::unique_ptr<queue, queue_returner>;

/// Queues are never destroyed, so a mark is always safe to follow. Every member may be called from any thread.
class queue {
 public:
  explicit queue(backend& owner) : owner_(owner) {}
  virtual ~queue() = default;

  backend& device() const { return owner_; }
  /// Null on the CPU, which works in host memory.
  virtual device_queue* with_memory() { return nullptr; }

  /// Null unless it is par::automatic()'s.
  virtual choosing_queue* that_chooses() { return nullptr; }
  /// For what leaves no choice of device. Under par::automatic(), that is the GPU if there is one.
  virtual queue& definite() { return *this; }

  /// Binds the closure and queues the work.
  virtual void run(const work& job, binding& closure) = 0;
  virtual std::unique_ptr<stamp> now() = 0;
  virtual void* native() { return nullptr; }
  // Ordering against a stream of the vendor's. Other devices have none.
  virtual void run_after(void* /*native_stream*/) {}
  virtual void run_before(void* /*native_stream*/) {}

  /// Marks what has just been queued.
  mark advance() { return {this, submitted_.fetch_add(1, std::memory_order_acq_rel) + 1}; }
  /// No later than the mark that the next work will get.
  std::uint64_t next_sequence() const { return submitted_.load(std::memory_order_acquire) + 1; }
  bool has_finished(std::uint64_t sequence) const { return sequence <= finished_.load(std::memory_order_acquire); }

  /// The work that is being queued has a check that can fail.
  void note_fallible() { last_fallible_.store(next_sequence(), std::memory_order_release); }
  /// The sequence of the latest such work. 0 before the first.
  std::uint64_t last_fallible() const { return last_fallible_.load(std::memory_order_acquire); }

  /// Waits for everything queued so far. Its failures go to the log.
  void wait();
  /// For a caller that has waited in another way. Other queues then need not follow that work.
  void note_finished(std::uint64_t sequence);
  /// Logs the failures that have happened so far, without waiting.
  virtual void collect_failures() {}
  /// Whether a new user would find it empty.
  virtual bool is_idle() { return true; }

  /// Makes later work on this queue wait for `earlier`, which is on the same device.
  void order_after(mark earlier);

  /// The next work takes values from `work`.
  void note_sources(const lineage& work);
  /// The work on other queues that this one's has taken values from.
  lineage sources();
  /// Its work up to that point has ended, with no failure left to report.
  void forget_sources(std::uint64_t sequence);

  /// For a thread, a stream or a guard. Once none holds the queue, it can be handed out again.
  queue_lease hold();

 protected:
  virtual void drain() {}
  /// Makes later work wait for all that `other` holds now.
  virtual void follow(queue& /*other*/) {}

 private:
  friend queue_returner;

  backend& owner_;
  std::atomic<int> users_{0};
  std::atomic<std::uint64_t> submitted_{0}, finished_{0}, last_fallible_{0};
  std::mutex followed_mutex_;
  /// How far it has followed each other queue.
  std::unordered_map<const queue*, std::uint64_t> followed_;
  lineage sources_;  // under bookkeeping()
  /// The last work that added to them. 0 while there are none.
  std::atomic<std::uint64_t> sources_needed_by_{0};
};

enum class region : std::uint8_t {
  device,
  /// Host memory that the device reads in place: slow, for arrays that do not fit.
  host,
  /// The driver's managed memory, which is the host's copy too.
  unified,
  /// The host's own copy, opened to the device by share().
  shared,
  /// Device memory that the caller owns.
  foreign
};

enum class direction : std::uint8_t { to_device, to_host };

/// One loop of a recording.
struct replay_step {
  const work* job;
  binding* closure;
};

/// What a queue keeps between replays of one recording.
struct replay_cache {
  virtual ~replay_cache() = default;
};

class device_queue : public queue {
 public:
  using queue::queue;
  device_queue* with_memory() final { return this; }

  /// Aligned to 256 bytes. Null if there is no room.
  virtual std::byte* allocate(std::size_t bytes, region where) = 0;
  /// Takes effect once the work queued so far is done.
  virtual void free(std::byte* block, std::size_t bytes, region where) = 0;

  /// Lets the device use host memory in place, and returns its address there. Null if it cannot.
  virtual std::byte* share(std::byte* start, std::size_t bytes) = 0;
  /// No queued work uses it any more.
  virtual void unshare(std::byte* start) = 0;
  /// A hint that unified memory is about to be used on that side. It never fails.
  virtual void migrate(std::byte* /*block*/, std::size_t /*bytes*/, direction /*way*/) {}
  /// The caller's own code is about to use the block.
  virtual void expose(std::byte* /*block*/, std::size_t /*bytes*/) {}

  virtual void zero(std::byte* to, std::size_t bytes) = 0;
  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  /// Whether copy() takes this host address, and leaves the host free meanwhile.
  virtual bool is_pinned(const void* address) { return can_reach(address); }
  /// Returns once `from` may change.
  virtual void upload(std::byte* to, const void* from, std::size_t bytes) = 0;
  /// Returns once `to` holds the bytes.
  virtual void download(void* to, const std::byte* from, std::size_t bytes) = 0;
  /// An upload or a download that leaves out the gaps between rows.
  virtual void transfer(std::byte* to, const std::byte* from, const row_layout& rows, direction way);

  /// Makes the job's code ready to launch.
  virtual void load(const work& /*job*/) {}
  /// For a body whose parameters only device code can see.
  virtual void ask_signature(const task& /*what*/, signature& /*answer*/) {}
  /// What the body's probe shows. Null on a device that has none.
  virtual const body_usage* usage_of(const task& /*what*/) { return nullptr; }
  /// Tells apart the bodies that cannot share virtual tables.
  virtual const void* module_of(const task& /*what*/) { return nullptr; }
  /// The words of an object of zeros with that module's virtual tables. None where the host's tables serve, and nothing
  /// if the module lacks the class.
  virtual std::optional<std::vector<std::uint64_t>> construct(const class_info& /*type*/, const void* /*module*/) {
    return std::vector<std::uint64_t>();
  }
  /// Gives each thread of later work that much stack at least.
  virtual void reserve_stack(const task& /*what*/, std::size_t /*bytes*/) {}
  /// Whether code on this device can follow a pointer to `address`.
  virtual bool can_reach(const void* address) = 0;

  /// Runs `steps` in order, `times` times.
  virtual void repeat(std::span<const replay_step> steps, index_t times, std::unique_ptr<replay_cache>& cache);
  /// The same, `most` times or until any of those `bits` of the element at `flag` is set, with no word from the host.
  /// Returns how many times, or 0 if it cannot do that now.
  virtual index_t repeat_until(std::span<const replay_step> /*steps*/, index_t /*most*/, const std::byte* /*flag*/,
                               std::uint64_t /*bits*/, std::unique_ptr<replay_cache>& /*cache*/) {
    return 0;
  }
};

}  // namespace par::detail
