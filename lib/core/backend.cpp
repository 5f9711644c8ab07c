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
  for (queue* const each : all_queues()) {
    int nobody = 0;
    if (&each->device() != this || !each->users.compare_exchange_strong(nobody, 1)) continue;
    queue_lease lease(each);
    if (!each->is_idle()) continue;
    // Its next user must not inherit an error.
    each->collect_failures();
    if (!has_unseen_failure(*each)) return lease;
  }
  auto fresh = make_queue();
  fresh->users = 1;
  auto& queues = immortal<queue_list>().all;
  const std::scoped_lock lock(bookkeeping());
  return queue_lease(queues.emplace_back(std::move(fresh)).get());
}

}  // namespace par::detail
