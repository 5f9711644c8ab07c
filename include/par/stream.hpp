// Queues of loops that may overlap with each other.
#pragma once

#include <par/device.hpp>

#include <concepts>
#include <memory>
#include <utility>

namespace par {

/// A queue on one device. Arrays order their own uses across streams. Copies name the same queue.
class stream {
 public:
  stream() : stream(current_device()) {}
  explicit stream(const par::device& on);

  par::device device() const;
  /// Waits for this stream's work and callbacks, and throws its first error.
  void synchronize() const;
  /// Calls `function()` on another host thread, after the work and the callbacks that this stream holds now.
  /// Neither the caller nor later work waits for it.
  template <std::invocable Function>
  void add_callback(Function function) const {
    queue_callback(std::make_shared<Function>(std::move(function)),
                   [](void* kept) { static_cast<void>((*static_cast<Function*>(kept))()); });
  }
  /// The cudaStream_t or hipStream_t. Null on the CPU and the simulator.
  void* native() const;
  /// Later work on this stream waits for what a cudaStream_t or hipStream_t holds now. The host does not wait.
  void run_after(void* native_stream) const;
  /// Later work on a cudaStream_t or hipStream_t waits for what this stream holds now.
  void run_before(void* native_stream) const;

  friend bool operator==(const stream&, const stream&) = default;
  friend device_guard use(const stream& target);
  friend stream current_stream();

 private:
  explicit stream(detail::queue& existing);
  void queue_callback(std::shared_ptr<void> function, void (*call)(void*)) const;

  std::shared_ptr<detail::queue> queue_;
};

device_guard use(const stream& target);

/// The stream that this thread's loops go to.
stream current_stream();

}  // namespace par
