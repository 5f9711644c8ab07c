// A GPU stream as a queue.
#pragma once

#include "device/queue.hpp"
#include "gpu/device.hpp"
#include "gpu/fault_channel.hpp"
#include "gpu/graph_support.hpp"
#include "gpu/staging.hpp"
#include "gpu/workspace.hpp"

#include <atomic>
#include <memory>

namespace par::detail::gpu {

class stream_queue final : public device_queue {
 public:
  explicit stream_queue(gpu::device& on);

  gpu::device& gpu() const { return device_; }
  const fault_channel& faults() const { return *faults_; }
  /// Before a launch that has a check. Needs a device::scope.
  void prepare_for_failure();

  /// Another library's kernel may let the next one start before it has stored its results, as CUB's merge sort does.
  /// So the launch after it does not overlap with it.
  void note_foreign_kernel() { follows_foreign_kernel_.store(true, std::memory_order_relaxed); }
  bool may_overlap_next_launch() {
    return !follows_foreign_kernel_.load(std::memory_order_relaxed) || !follows_foreign_kernel_.exchange(false);
  }

  void run(const work& job, binding& closure) override;
  std::unique_ptr<stamp> now() override;
  void* native() override { return stream_; }
  void run_after(void* native_stream) override;
  void run_before(void* native_stream) override;
  void collect_failures() override;
  bool is_idle() override { return active()->api.query_stream(stream_) == success; }

  std::byte* allocate(std::size_t bytes, region where) override;
  void free(std::byte* block, std::size_t bytes, region where) override;
  std::byte* share(std::byte* start, std::size_t bytes) override { return active()->share(start, bytes); }
  void unshare(std::byte* start) override { active()->unshare(start); }
  void migrate(std::byte* block, std::size_t bytes, direction way) override;
  void expose(std::byte* /*block*/, std::size_t /*bytes*/) override { note_foreign_kernel(); }
  void zero(std::byte* to, std::size_t bytes) override;
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override;
  bool is_pinned(const void* address) override { return active()->api.knows_address(address); }
  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    active()->transfers().upload(to, static_cast<const std::byte*>(from), bytes, stream_);
  }
  void download(void* to, const std::byte* from, std::size_t bytes) override {
    active()->transfers().download(static_cast<std::byte*>(to), from, bytes, stream_);
  }
  void transfer(std::byte* to, const std::byte* from, const row_layout& rows, direction way) override;

  void load(const work& job) override;
  void ask_signature(const task& what, signature& answer) override { answer = active()->ask_signature(what); }
  const body_usage* usage_of(const task& what) override;
  const void* module_of(const task& what) override { return device_.graphs().module_of(what); }
  std::optional<std::vector<std::uint64_t>> construct(const class_info& type, const void* module) override {
    return device_.graphs().construct(type, module);
  }
  void reserve_stack(const task& what, std::size_t bytes) override { device_.graphs().reserve_stack(what, bytes); }
  bool can_reach(const void* address) override { return active()->can_reach(address); }
  void repeat(std::span<const replay_step> steps, index_t times, std::unique_ptr<replay_cache>& cache) override;
  index_t repeat_until(std::span<const replay_step> steps, index_t most, const std::byte* flag, std::uint64_t bits,
                       std::unique_ptr<replay_cache>& cache) override;

  /// For partial results, for scratch, for the images of objects, and for the tables of lists that grow. The first
  /// one's lock guards all.
  workspace room, scratch, images, tables;

 protected:
  void drain() override;
  void follow(queue& other) override;

 private:
  /// The device, with its context current until the end of the statement.
  gpu::device::scope active() const { return gpu::device::scope(device_); }
  void order_streams(stream_handle first, stream_handle second);

  gpu::device& device_;
  stream_handle stream_ = nullptr;
  /// Recorded on other streams, for this one to wait on. order_after() holds a lock around its use.
  event_handle leader_event_ = nullptr;
  std::unique_ptr<fault_channel> faults_;
  std::atomic<bool> follows_foreign_kernel_{false};
};

}  // namespace par::detail::gpu
