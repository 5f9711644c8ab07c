#include "device/automatic.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"

namespace par::detail {
namespace {

device_facts describe_automatic() {
  device_facts facts = host_backend().facts;
  facts.name = text("automatic (", facts.name, ", or a GPU)");
  facts.id = "auto";
  return facts;
}

/// A child cannot use the driver that its parent started.
constinit std::atomic<bool> lost_gpu_in_fork{false};
[[maybe_unused]] const bool automatic_watches_fork =
    watch_fork(nullptr, nullptr, [] { lost_gpu_in_fork = has_started_gpu.load(); });

}  // namespace

automatic_backend::automatic_backend(backend* accelerator) : backend(describe_automatic()), accelerator_(accelerator) {}

automatic_backend& automatic_backend::instance() {
  return once([] { return automatic_backend(); });
}

backend& automatic_backend::definite() {
  backend* found = accelerator_.load(std::memory_order_acquire);
  if (found == nullptr) accelerator_.store(found = &preferred_backend(), std::memory_order_release);
  return found->has_shut_down || (lost_gpu_in_fork && found->facts.gpu) ? host_backend() : *found;
}

backend* automatic_backend::known() { return accelerator_ != nullptr || has_started_gpu ? &definite() : nullptr; }

void automatic_backend::give_up() { accelerator_ = &host_backend(); }

std::unique_ptr<queue> automatic_backend::make_queue() { return std::make_unique<choosing_queue>(*this); }

queue& choosing_queue::definite() {
  backend& target = owner.definite();
  if (&target == &host_backend()) return this_thread().own_queue(target);
  if (away_.load(std::memory_order_acquire) == nullptr) {
    const std::scoped_lock lock(leasing_);
    if (away_ == nullptr) away_ = target.lease_queue().release();
  }
  return *away_;
}

void choosing_queue::note_sent(mark work) {
  lineage behind = work.on->sources();
  behind.add(interval::up_to(work));
  note_sources(behind);
  advance();
}

std::unique_ptr<stamp> choosing_queue::now() {
  wait();
  return this_thread().own_queue(host_backend()).now();
}

void choosing_queue::collect_failures() {
  if (queue* const away = away_) away->collect_failures();
}

bool choosing_queue::is_idle() {
  queue* const away = away_;
  if (away == nullptr) return true;
  if (!away->is_idle()) return false;
  away->collect_failures();
  return !has_unseen_failure(*away);
}

void choosing_queue::drain() {
  queue* const away = away_;
  if (away == nullptr || &owner.definite() != &away->device()) return;
  // The user may have queued work of their own through native().
  away->advance();
  away->wait();
}

}  // namespace par::detail
