// One GPU, of either vendor.
#pragma once

#include "device/backend.hpp"
#include "gpu/driver.hpp"

#include <par/detail/launch/task.hpp>

#include <atomic>
#include <cstddef>
#include <exception>
#include <mutex>
#include <source_location>
#include <span>
#include <vector>

namespace par::detail::gpu {

class graph_support;
class growth_memory;
class staging;

struct kernel {
  function_handle function = nullptr;
  kernel_facts facts;
  /// Something in its body can report a failure, so its threads have to note where they are.
  bool can_fail = false;
};

class device final : public backend {
 public:
  /// `slot` counts the GPUs of all vendors.
  device(driver& vendor, int ordinal, int slot, const hardware_facts& about);
  ~device() override;

  /// Makes the device current for this thread, for driver calls. It starts the device on first use.
  class scope : immovable {
   public:
    explicit scope(device& target);
    device* operator->() const { return &device_; }
    ~scope();

   private:
    device& device_;
    void* outer_;
  };

  /// Throws unless `result` is success. `doing` completes "failed while ...".
  void check(status result, const char* doing) {
    if (result != success) fail(result, doing);
  }
  /// Remembers the latest launch, which is the first suspect if the device faults.
  void note_launch(const std::source_location& where) { last_launch_.store(where, std::memory_order_relaxed); }

  index_t resident_threads() const { return index_t{facts.multiprocessors} * hardware.threads_per_multiprocessor; }
  int dynamic_shared_room(const kernel& code) const {
    return hardware.shared_bytes_per_block - code.facts.static_shared_bytes;
  }
  std::size_t memory_free() override;
  void wait_for_all_streams() override;
  void free_from_body(std::span<std::byte* const> blocks) noexcept override;

  // The members below need a scope.

  /// The kernel has `own_shared_bytes` whatever its body. A null entry gives a null function.
  kernel load(const task& what, const void* entry, int own_shared_bytes = 0);
  /// Lets the kernel have all the dynamic shared memory that the device can give.
  kernel with_large_shared_memory(const kernel& code);
  index_t resident_blocks(const kernel& code, unsigned threads, std::size_t shared_bytes);
  /// Throws if the compiler has dropped the body's code.
  void require_whole_body(const task& what);
  signature ask_signature(const task& what);
  body_usage ask_usage(const task& what);
  /// Null if there is no room.
  std::byte* allocate(std::size_t bytes, stream_handle stream);
  void free(std::byte* block, stream_handle stream);
  /// It is made on first use, and needs `growth_mutex`.
  growth_memory& growth();
  std::byte* allocate_for_body(std::size_t bytes) noexcept override;
  /// Pinned, and mapped at the same address on the device. Null if there is no room.
  std::byte* allocate_host(std::size_t bytes, unsigned flags = 0);
  /// Managed memory. Null if there is no room.
  std::byte* allocate_unified(std::size_t bytes);
  /// The device's address for ordinary host memory. Null if the driver will not map it.
  std::byte* share(std::byte* start, std::size_t bytes);
  void unshare(std::byte* start);
  bool can_reach(const void* address);

  /// The kernel of loop_test.hpp. Null if the driver has no looping graphs.
  function_handle loop_test();
  void* context() const { return context_; }

  /// A stream that waits for none of the program's work, and the lock that lends it.
  std::pair<std::unique_lock<std::mutex>, stream_handle> side_stream();
  event_handle take_timing_event();
  void give_back(event_handle timing_event);
  staging& transfers() { return *staging_; }
  graph_support& graphs() { return *graphs_; }

  /// After this, a forked child gets an error where it would use a driver that its parent started.
  static void note_driver_start();
  /// The program has reset it, so every stream and address that par holds is gone.
  bool was_reset() const;

  /// Held while a kernel runs that may wait for the host to allocate. Loading a kernel takes it too, since that may
  /// wait for the whole device, and keep the driver from allocating meanwhile.
  std::mutex growth_mutex;

  driver& api;
  const int ordinal, slot;
  const hardware_facts hardware;

 protected:
  std::unique_ptr<queue> make_queue() override;

 private:
  void start();
  /// Runs one thread of a kernel that writes an answer about a body, and waits for it.
  template <class Answer>
  Answer ask(const task& what, const void* entry);
  [[noreturn]] void fail(status result, const char* doing);

  std::mutex starting_;
  std::atomic<bool> started_{false};
  void* context_ = nullptr;
  std::uint64_t identity_ = 0;
  pool_handle pool_ = nullptr;
  std::unique_ptr<growth_memory> growth_;
  std::unique_ptr<staging> staging_;
  std::unique_ptr<graph_support> graphs_;

  std::once_flag loading_loop_test_;
  function_handle loop_test_ = nullptr;

  std::mutex side_mutex_;
  stream_handle side_stream_ = nullptr;
  std::byte* answer_ = nullptr;

  std::atomic<std::source_location> last_launch_{};
  // Under bookkeeping().
  std::exception_ptr fatal_error_;
  std::vector<event_handle> spare_events_;
};

}  // namespace par::detail::gpu
