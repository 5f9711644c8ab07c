#include "device/thread_state.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"

#include <par/error.hpp>

#include <atomic>
#include <utility>

namespace par::detail {

namespace {

constinit std::atomic<std::uint32_t> threads_seen{0};
constinit thread_local thread_state* state = nullptr;
constinit thread_local std::uint32_t thread_id = 0;

/// A state made after this has run, by a later destructor, stays for the rest of the process.
struct state_reaper {
  ~state_reaper() { delete std::exchange(state, nullptr); }
};

}  // namespace

thread_state& this_thread() {
  if (state == nullptr) [[unlikely]] {
    if (thread_id == 0) {
      thread_id = ++threads_seen;
      static thread_local const state_reaper reaper;
    }
    state = new thread_state;
  }
  return *state;
}

thread_state::thread_state() : id(thread_id) {}
thread_state::~thread_state() { forget_seen_failures(id); }

backend& thread_state::current_backend() const {
  if (mode.in_host_body) return host_backend();
  backend& wanted = chosen != nullptr ? chosen->device() : default_backend();
  return wanted.has_shut_down.load(std::memory_order_relaxed) ? host_backend() : wanted;
}

queue& thread_state::current_queue() {
  backend& device = current_backend();
  return chosen != nullptr && &chosen->device() == &device ? *chosen : own_queue(device);
}

queue& thread_state::own_queue(backend& device) {
  for (const queue_lease& each : own_queues_) {
    if (&each->device() == &device) return *each;
  }
  return *own_queues_.emplace_back(device.lease_queue());
}

void thread_state::note_use(queue& on) {
  if (std::exchange(last_used_, &on) != &on) used_queues_.insert(&on);
}

void thread_state::wait_for_own_work() {
  last_used_ = nullptr;
  for (auto each = used_queues_.begin(); each != used_queues_.end(); each = used_queues_.erase(each)) (*each)->wait();
}

void refuse_inside_body(std::string_view what, std::string_view cure) {
  if (is_simulating()) {
    throw body_fault(text("par: ", what, " inside a body, which a GPU cannot do. ", cure));
  }
}

void require_host_access(std::string_view what, std::string_view cure) {
  if (is_recording()) {
    throw error(text("par: ", what, " inside par::record. Recording runs nothing, so the host has no values to ",
                     "work with; move this before or after the recording"));
  }
  refuse_inside_body(what, cure);
}

}  // namespace par::detail
