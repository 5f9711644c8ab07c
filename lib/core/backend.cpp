#include "core/backend.hpp"

#include "core/failures.hpp"
#include "core/process.hpp"

namespace par::detail {
namespace {

struct queue_list {
  std::vector<std::unique_ptr<queue>> all;
  queue_list() { watch_exit(); }
};

}  // namespace

std::vector<queue*> all_queues() {
  auto& queues = immortal<queue_list>().all;
  const std::scoped_lock lock(bookkeeping());
  std::vector<queue*> snapshot;
  snapshot.reserve(queues.size());
  for (const auto& each : queues) snapshot.push_back(each.get());
  return snapshot;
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
