// The simulator's queue. It runs work as late as it may, so a missing wait gives wrong values as on a GPU.
#pragma once

#include "device/queue.hpp"
#include "sim/machine.hpp"

#include <cstdint>
#include <deque>
#include <functional>

namespace par::detail::sim {

class deferred_queue final : public device_queue {
 public:
  explicit deferred_queue(machine& owner) : device_queue(owner), machine_(owner) {}

  void run(const work& job, binding& closure) override;
  std::unique_ptr<stamp> now() override;
  bool is_idle() override;

  std::byte* allocate(std::size_t bytes, region where) override;
  void free(std::byte* block, std::size_t bytes, region where) override;
  std::byte* share(std::byte* start, std::size_t bytes) override;
  void unshare(std::byte* start) override { machine_.free(start, region::shared); }
  void expose(std::byte* block, std::size_t bytes) override;
  bool can_reach(const void* address) override { return machine_.owns(address); }
  void zero(std::byte* to, std::size_t bytes) override;
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override;
  void upload(std::byte* to, const void* from, std::size_t bytes) override;
  void download(void* to, const std::byte* from, std::size_t bytes) override;

  /// Runs the first `count` steps that the queue was ever given.
  void run_through(std::uint64_t count);

 protected:
  void drain() override;
  void follow(queue& other) override;

 private:
  /// `bytes` is the memory that stays taken until the step has run. Returns the number of steps given so far.
  std::uint64_t defer(std::function<void()> step, std::size_t bytes = 0);
  void store(std::byte* to, const void* from, std::size_t bytes);

  machine& machine_;
  std::deque<std::function<void()>> steps_;
  std::uint64_t steps_run_ = 0;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace par::detail::sim
