// A time on a GPU's own clock.
#pragma once

#include "device/queue.hpp"
#include "gpu/device.hpp"

namespace par::detail::gpu {

class event_stamp final : public stamp, immovable {
 public:
  /// Needs a device::scope.
  event_stamp(device& on, stream_handle stream) : device_(on), event_(on.take_timing_event()) {
    on.check(on.api.record_event(event_, stream), timing);
  }
  ~event_stamp() override { device_.give_back(event_); }

  bool is_reached() override {
    const device::scope active(device_);
    const status result = device_.api.query_event(event_);
    if (result == not_ready) return false;
    device_.check(result, timing);
    return true;
  }

  double seconds_since(stamp& earlier) override {
    const device::scope active(device_);
    float milliseconds = 0;
    device_.check(device_.api.synchronize_event(event_), timing);
    device_.check(device_.api.milliseconds_between(&milliseconds, static_cast<event_stamp&>(earlier).event_, event_),
                  timing);
    return 1e-3 * milliseconds;
  }

 private:
  static constexpr const char* timing = "timing its work";

  device& device_;
  event_handle event_;
};

}  // namespace par::detail::gpu
