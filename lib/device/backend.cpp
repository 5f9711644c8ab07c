#include "device/backend.hpp"

#include "base/process.hpp"
#include "device/callbacks.hpp"
#include "device/failures.hpp"
#include "os/modules.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace par::detail {
namespace {

struct queue_list {
  std::vector<std::unique_ptr<queue>> all;
  queue_list() { watch_exit(); }
};

void finish_queues(bool is_last) {
  finish_callbacks();
  for (queue* const each : all_queues()) {
    try {
      each->wait();
    } catch (const kernel_error&) {
      log_unless_seen(std::current_exception());
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): after fork or shutdown, there is nothing to wait for
    }
  }
  if (auto* const hand_back = hand_back_borrows.load()) hand_back({});
  if (auto* const report = after_last_work.load()) report(is_last);
  if (!is_last || !print_unseen_failures()) return;
  std::cout.flush();
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

constinit std::atomic<void (*)(bool)> after_last_work{nullptr};

constinit std::atomic<void (*)(const borrow_users&)> hand_back_borrows{nullptr};
constinit std::atomic<bool> has_started_gpu{false};

void watch_exit() {
  // par's threads, and its handlers for exit, fork and signals, would outlive a plugin that holds par.
  os::keep_loaded(reinterpret_cast<const void*>(&finish_queues));
  // No child may inherit the lock that atexit takes.
  const std::scoped_lock lock(bookkeeping());
  std::atexit([] { finish_queues(false); });
  os::at_very_end([] { finish_queues(true); });
}

std::vector<queue*> all_queues() {
  auto& queues = immortal<queue_list>().all;
  const std::scoped_lock lock(bookkeeping());
  std::vector<queue*> snapshot;
  snapshot.reserve(queues.size());
  for (const auto& each : queues) snapshot.push_back(each.get());
  return snapshot;
}

std::byte* backend::allocate_for_body(std::size_t bytes) noexcept {
  return static_cast<std::byte*>(::operator new(bytes, std::align_val_t{256}, std::nothrow));
}

void backend::free_from_body(std::span<std::byte* const> blocks) noexcept {
  for (std::byte* const each : blocks) ::operator delete(each, std::align_val_t{256});
}

queue_lease backend::lease_queue() {
  // One that will not do goes to the back, so a few looks are enough however many there are.
  for (int looks = 0; looks < 4; ++looks) {
    std::unique_lock lock(bookkeeping());
    if (spare_queues_.empty()) break;
    queue& spare = *spare_queues_.front();
    spare_queues_.pop_front();
    lock.unlock();
    queue_lease lease = spare.hold();
    if (!spare.is_idle()) continue;
    // Its next user must not inherit an error.
    spare.collect_failures();
    spare.forget_sources(UINT64_MAX);
    if (!has_unseen_failure(spare)) return lease;
  }
  auto fresh = make_queue();
  auto& queues = immortal<queue_list>().all;
  const std::scoped_lock lock(bookkeeping());
  return queues.emplace_back(std::move(fresh))->hold();
}

void backend::take_back(queue& unheld) noexcept {
  const std::scoped_lock lock(bookkeeping());
  spare_queues_.push_back(&unheld);
}

}  // namespace par::detail
