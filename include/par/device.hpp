// The devices that loops run on, and how a thread chooses one.
#pragma once

#include <par/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace par {

class device;

namespace detail {
class backend;
class queue;
backend& backend_of(const device& of);
/// The current device. Under par::automatic(), that is the GPU if there is one.
device definite_device();
/// For memory that was lent to a library whose streams par cannot know.
void wait_for_all_streams(const device& on) noexcept;
}  // namespace detail

/// A GPU, the CPU's threads, or the simulator.
class device {
 public:
  explicit device(detail::backend& backend) : backend_(&backend) {}

  /// For people: "NVIDIA H100 80GB HBM3".
  std::string name() const;
  /// As PAR_DEVICE spells it: "cpu", "sim", "cuda:0".
  std::string id() const;
  std::string vendor() const;
  /// As a compiler spells it: "sm_90".
  std::string architecture() const;
  bool is_gpu() const;
  /// A GPU's multiprocessors, or the CPU's threads.
  int multiprocessors() const;
  int warp_size() const;
  /// 0 where it is not known.
  int clock_mhz() const;
  bool supports_unified_memory() const;

  std::size_t memory_total() const;
  std::size_t memory_free() const;
  /// The bytes of this device's own memory that arrays hold now.
  std::size_t memory_held() const;
  /// Arrays move to the host rather than hold more than this. PAR_MEMORY_LIMIT gives its first value.
  std::size_t memory_limit() const;
  void set_memory_limit(std::size_t bytes) const;

  friend bool operator==(const device&, const device&) = default;

 private:
  friend detail::backend& detail::backend_of(const device& of);

  detail::backend* backend_;
};

/// Every GPU, then the CPU and the simulator.
std::vector<device> devices();
device cpu();
device simulator();
/// Runs each loop on the CPU or on the GPU, whichever it expects to finish first, copies counted.
device automatic();
/// Where this thread's loops go.
device current_device();

/// Sends this thread's loops back to where they went before, when it ends.
class [[nodiscard("par::use lasts as long as its result: write `auto guard = par::use(...)`")]] device_guard
    : detail::immovable {
 public:
  explicit device_guard(detail::queue& target);
  ~device_guard();

 private:
  detail::queue* target_;
  detail::queue* outer_;
};

device_guard use(const device& target);

/// Waits for this thread's queued work, hands the memory that it borrowed back, and throws its first error.
void synchronize();

struct transfer_totals {
  std::int64_t bytes_to_device = 0;
  std::int64_t bytes_to_host = 0;
};

/// What the whole process has moved so far.
transfer_totals transfers();

}  // namespace par
