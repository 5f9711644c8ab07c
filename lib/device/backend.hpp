// One device: its properties, its queues and the account of its memory.
#pragma once

#include "device/queue.hpp"

#include <par/detail/device/toolchain.hpp>

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace par::detail {

class ledger;

struct device_facts {
  std::string name, id, vendor, architecture;
  /// Nothing for the CPU and the simulator.
  std::optional<gpu_vendor> gpu;
  int multiprocessors = 1, warp_size = 32, clock_mhz = 0;
  bool unified_memory = false;
  std::size_t memory_total = 0;
  /// Its memory is the CPU's, as on a Jetson.
  bool shares_host_memory = false;
  /// The host may touch managed memory while kernels run.
  bool concurrent_managed_access = false;
};

/// Back ends are never destroyed.
class backend {
 public:
  explicit backend(device_facts about) : facts(std::move(about)) {}
  virtual ~backend() = default;

  virtual std::size_t memory_free() = 0;
  /// Waits for the streams of other libraries too.
  virtual void wait_for_all_streams() {}

  /// For a body that is running, and waits for the memory. Null if there is no room. It is the host's, but for a GPU.
  virtual std::byte* allocate_for_body(std::size_t bytes) noexcept;
  virtual void free_from_body(std::span<std::byte* const> blocks) noexcept;

  /// As queue::definite().
  virtual backend& definite() { return *this; }

  /// An empty queue that nobody else holds.
  queue_lease lease_queue();
  void take_back(queue& unheld) noexcept;

  const device_facts facts;
  /// What its large transfers have reached. 0 before the first.
  std::atomic<double> link_bytes_a_second{0};
  /// What bodies hold of allocate_for_body().
  std::atomic<std::size_t> segment_bytes{0};
  /// For ledger::of().
  std::atomic<ledger*> account{nullptr};
  /// Its driver is ending with the process. Static destructors that run later get the CPU.
  std::atomic<bool> has_shut_down{false};

 protected:
  virtual std::unique_ptr<queue> make_queue() = 0;

 private:
  std::deque<queue*> spare_queues_;  // under bookkeeping()
};

/// Every queue that any back end has made.
std::vector<queue*> all_queues();

/// From now on, queued work is finished and unseen errors are reported at exit. Call it after starting a
/// driver too: exit handlers run in reverse order, so this one then runs while that driver is alive.
void watch_exit();
/// Called each time that the queues have been finished at exit.
extern constinit std::atomic<void (*)(bool is_last)> after_last_work;

/// A thread or a queue that has used borrowed memory. With neither, it stands for all.
struct borrow_users {
  std::uint32_t thread = 0;
  const queue* on = nullptr;
};

/// Gives the owners of borrowed memory and mapped files the results of those users. It throws nothing. Null until a
/// device has had any.
extern constinit std::atomic<void (*)(const borrow_users&)> hand_back_borrows;

backend& host_backend();
backend& simulator_backend();

struct gpu_list {
  std::vector<backend*> devices;
  /// Why there are none.
  std::string why_not;
};

/// Loads that vendor's driver on the first call.
const gpu_list& gpus_of(gpu_vendor vendor);

/// Some part of the program has paid for starting a GPU.
extern constinit std::atomic<bool> has_started_gpu;

/// The first GPU that the program has code for, or the CPU.
backend& preferred_backend();
/// PAR_DEVICE, or else that one.
backend& default_backend();

}  // namespace par::detail
