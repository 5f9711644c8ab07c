// The device of par::automatic(). It runs nothing itself: lib/launch/chooser.cpp sends each loop home or away.
#pragma once

#include "device/backend.hpp"

#include <atomic>
#include <mutex>

namespace par::detail {

class automatic_backend final : public backend {
 public:
  /// Tests name the device that stands for the GPU.
  explicit automatic_backend(backend* accelerator = nullptr);
  static automatic_backend& instance();

  std::size_t memory_free() override { return definite().memory_free(); }
  /// The first call looks for a GPU, which loads its driver.
  backend& definite() override;
  /// What definite() would give, or null if that would have to load a driver.
  backend* known();
  /// The GPU has turned out to be of no use, so later loops stay at home.
  void give_up();

  /// What loops would have saved so far, had the GPU been started. Under bookkeeping().
  double start_credit = 0;

 protected:
  std::unique_ptr<queue> make_queue() override;

 private:
  std::atomic<backend*> accelerator_;
};

class choosing_queue final : public queue {
 public:
  explicit choosing_queue(automatic_backend& owner) : queue(owner), owner(owner) {}

  choosing_queue* that_chooses() override { return this; }
  queue& definite() override;
  /// Work has gone to definite(), so whoever waits here waits for that.
  void note_sent(mark work);

  void run(const work& job, binding& closure) override { definite().run(job, closure); }
  std::unique_ptr<stamp> now() override;
  void* native() override { return definite().native(); }
  void run_after(void* native_stream) override { definite().run_after(native_stream); }
  void run_before(void* native_stream) override { definite().run_before(native_stream); }
  void collect_failures() override;
  bool is_idle() override;

  automatic_backend& owner;

 protected:
  void drain() override;
  void follow(queue& other) override { other.wait(); }

 private:
  std::mutex leasing_;
  /// Queues are never destroyed, so it is never given back.
  std::atomic<queue*> away_{nullptr};
};

}  // namespace par::detail
