// The memory behind an array, and the record of which copies of it are current.
#pragma once

#include "memory/array_habit.hpp"
#include "memory/host_block.hpp"
#include "memory/ledger.hpp"
#include "memory/nest.hpp"
#include "memory/replica.hpp"
#include "profile/profile.hpp"

#include <par/detail/memory/storage.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace par::detail {

class allocation;

struct allocation_releaser {
  void operator()(allocation* counted) const noexcept;
};
using allocation_ptr = std::unique_ptr<allocation, allocation_releaser>;

enum class intent : std::uint8_t {
  read,
  write,
  /// Writes every byte and reads none, so the old values need not move.
  overwrite
};

/// Once anything has been written, at least one copy is current. Every step keeps that true even if it throws.
class allocation final : public control, public profile::traced_array {
 public:
  allocation(std::size_t bytes, contents initial, memory kind = memory::automatic);
  explicit allocation(borrowed_memory borrowed, contents initial = contents::written, memory kind = memory::automatic);

  // Each of these comes before any other use.
  /// Takes managed memory, if the host could use it safely beside that queue's device.
  void take_unified_memory(device_queue& on);
  /// Starts on the host, as copies of one element.
  void start_with(std::span<const std::byte> element);
  /// Lives in the caller's `block`, and nowhere else.
  void take_device_memory(device_queue& on, std::byte* block);
  /// For a loop's vector. It starts open, so that a loop on the CPU takes none of its locks.
  void last_one_loop(bool is_writable);
  /// Tracks a vector's elements, which stay the vector's. With `nested_size`, they are that large and may hold vectors.
  void track_elements(std::byte* data, bool has_own_pages, std::size_t nested_size);
  /// Holds on to the owner of borrowed memory.
  void keep(std::shared_ptr<const void> owner);

  void retain() noexcept { handles_.fetch_add(1, std::memory_order_relaxed); }
  /// Null if the last handle has just gone.
  allocation_ptr try_retain() noexcept;
  void release() noexcept;
  bool is_ending() const { return handles_.load(std::memory_order_relaxed) == 0; }

  bool has_one_handle() const { return handles_.load(std::memory_order_acquire) == 1; }

  /// For a nested vector, those of its packed form.
  std::size_t bytes() const override { return bytes_; }
  bool is_borrowed() const { return host_.is_borrowed(); }
  bool is_device_only() const { return kind_ == memory::device; }
  std::uint64_t last_use() const { return last_use_.load(std::memory_order_relaxed); }

  void set_name(std::string_view name);
  std::string name() const override;
  std::string describe() const override;

  std::byte* reach(const access& wanted) override;
  /// Makes the host's copy current, and throws the failure of any work that it comes from.
  std::byte* open_on_host(intent purpose);
  /// Where the host's copy lies, current or not.
  std::byte* host_address();
  /// As open_on_host, but it hands out no pointer that would have to be kept valid.
  void bring_to_host();
  /// Hands the values to the host, to their owner or to their file. Those that stay on a device are waited for.
  void flush();

  /// Counts a host write of one element. True once moving each alone has cost as much as moving the whole would.
  bool is_worth_opening();
  /// Tells the system that those bytes of the host's copy will be read soon.
  void read_ahead(const std::byte* start, std::size_t bytes) const { host_.read_ahead(start, bytes); }

  array_habit habit;
  /// Held through a whole loop that makes it grow.
  std::mutex growth_mutex;

  /// Every member below needs it locked.
  std::mutex mutex;

  /// Makes the copy on that queue's device current, and the queue wait for conflicting uses.
  replica& place(device_queue& on, intent purpose, placement& launch);
  /// The same for a copy that is used alone.
  replica& place(device_queue& on, intent purpose);
  /// Records work that was queued on a placed copy. If it wrote, its values come from `written_from`.
  void commit(replica& copy, mark use, const lineage* written_from);
  /// Null unless the host has the latest values. A guard may lie on them.
  const std::byte* current_on_host() const { return host_current_ ? host_.address() : nullptr; }
  const lineage& sources() const { return sources_; }
  void prefetch(device_queue& on);
  /// For borrowed memory: the owner gets the values, and may change them before the next loop.
  void hand_back();
  /// For a file that was mapped read-only.
  void allow_writes(const std::filesystem::path& file) { host_.allow_writes(file); }
  /// Makes the simulator report a host pointer from before the loop at `where`, if it is used wrongly now.
  void guard_host(bool loop_writes, const std::source_location& where);
  /// Makes it current on that queue's device for the caller's own code.
  std::byte* expose(device_queue& on, bool writing);
  /// Whether its copy on `device` may move out to make room.
  bool can_evict(const backend& device);
  /// Gives up the copy on `device`, keeping its values.
  void evict(backend& device);
  /// What it holds of that device's own memory.
  std::size_t device_bytes(const backend& device);

  bool is_on_host() const { return host_current_ || contents_ != contents::written; }
  /// Whether a loop on `device` would find it there, or use the host's copy in place.
  bool is_ready_for(const backend& device);
  bool has_values() const { return contents_ == contents::written; }
  /// Whether parts of the host's copy may go to `device` in its stead.
  bool can_stream_to(const backend& device);
  /// Whether those bytes of host memory are among its own.
  bool overlaps(const void* start, std::size_t bytes) const { return host_.overlaps(start, bytes); }
  /// Two allocations can be the same memory, if one borrows it. `other` is locked too.
  bool overlaps(const allocation& other) const;
  void read(std::size_t offset, void* to, std::size_t bytes);
  void write(std::size_t offset, const void* from, std::size_t bytes);
  /// `source` is another allocation, also locked.
  void copy_from(allocation& source, std::size_t source_offset, std::size_t offset, std::size_t bytes);

  /// Opens the host's copy of one that has no values, for the caller to write.
  std::byte* fill_on_host();
  /// `other` is locked too. Both have memory of par's own.
  void swap_memory(allocation& other) noexcept;

  // These two are in allocation_vector.cpp.
  /// Starts on the device that has `source`'s values, which is locked too: with their first `kept` bytes, and then
  /// copies of `filler`.
  void start_beside(allocation& source, std::size_t kept, std::span<const std::byte> filler);
  /// Its vector has changed size or ended. It lets go of the elements, and every later use is an error.
  void retire() noexcept;

 private:
  ~allocation() = default;

  /// Gives borrowed memory its results, and frees the rest.
  void end() noexcept;
  /// Host pointers may be in use.
  bool is_open() const { return readable.load(std::memory_order_relaxed) != nullptr; }
  /// For a borrow that outlasts one loop. `on` is null for the host.
  void note_user(const queue* on);
  /// Keeps the host from changing it unseen.
  void close_for_writing();
  /// Makes the simulator report it if the host uses it in ways that `operation` has ended.
  void watch_host(const backend& device, bool device_writes, const char* operation);
  void copy_through_host(allocation& source, std::size_t source_offset, std::size_t offset, std::size_t bytes);
  std::byte* fetch(intent purpose);
  replica* find(const backend& device);
  replica* any_current();
  replica* in_place();
  bool wants_in_place(const backend& device) const;
  bool is_foreign() const;
  [[noreturn]] void refuse_move() const;
  /// Sends the host's next access through reach().
  void close_host();
  replica& add_replica(device_queue& on, placement& launch);
  /// Moves a copy in host memory to the device's own, if there is room.
  void promote(replica& slow, device_queue& on, placement& launch);
  void refresh(replica& stale, device_queue& on);
  void free(replica& copy) noexcept;
  void note_place(const replica& copy) const;
  void refuse_if_retired() const;
  /// Before a nested vector is placed: takes the size that its packed form has now.
  void measure_nest(intent purpose, const placement& launch);

  std::shared_ptr<const void> owner_;
  host_block host_;
  /// It changes only in swap_memory(), and for a nested vector while that has no replica.
  std::atomic<std::size_t> bytes_;
  const memory kind_;
  std::atomic<long> handles_{1};
  std::atomic<std::uint64_t> last_use_{0};
  std::string name_;  // under bookkeeping()

  contents contents_;
  bool host_current_;
  std::vector<replica> replicas_;
  /// It outlives the replicas, so that no failure is missed.
  lineage sources_;
  int launches_since_host_ = 0;
  std::size_t single_writes_ = 0;
  std::unique_ptr<nest> nest_;
  /// Unlike an array's host memory, a vector's does not start as zeros.
  bool host_lacks_zeros_ = false;
  bool is_retired_ = false;
};

/// Later than any array's last use.
std::uint64_t next_use_time();

/// Null for the empty handle, and inside a body.
allocation* allocation_of(reference handle);

}  // namespace par::detail
