// Starting, stopping and resuming a block's threads. barriers.cpp decides who may go on.
#include "blocks/block.hpp"

#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "blocks/limits.hpp"
#include "sim/context.hpp"
#include "sim/shuffle.hpp"

#include <atomic>
#include <utility>

namespace par::detail::blocks {
namespace {

/// Thrown through a waiting thread whose block has failed.
struct abandoned final : os::escaping {
  abandoned() noexcept : escaping(this) {}
};

}  // namespace

block::block(const host_launch& launch, crew& workers)
    : launch_(launch),
      workers_(workers),
      checks_(launch.simulated != nullptr ? &launch.simulated->checks : nullptr),
      shared_(static_cast<std::size_t>(launch.shape.shared_bytes()), checks_) {}

void block::make_threads() {
  const auto count = static_cast<int>(volume(launch_.shape.threads()));
  const sim::shuffle shuffled(count, launch_.simulated != nullptr ? launch_.simulated->seed : 0);
  thread_place place = launch_.place_of({}, 0);
  order_.reserve(count);
  ready_.reserve(count);
  threads_.resize(count);
  for (int number = 0; number < count; ++number) {
    block_thread& each = threads_[number];
    static_cast<host_thread&>(each) = {place, launch_.warp_size, this, &each};
    each.number = number;
    order_.push_back(&threads_[checks_ != nullptr ? shuffled[number] : number]);
    xyz<int>& at = place.thread_idx;
    if (++at.x < place.block_dim.x) continue;
    at = at.y + 1 < place.block_dim.y ? xyz<int>{0, at.y + 1, at.z} : xyz<int>{0, 0, at.z + 1};
  }
}

block::~block() {
  unwinding_ = true;
  for (block_thread& each : threads_) {
    if (each.runner != nullptr) workers_.home().switch_to(each.runner->fiber);
  }
}

int block::sweep(xyz<int> first, int count) {
  sweep_ = {{launch_.place_of(first, 0), launch_.warp_size, this, nullptr}, first.x + count, false};
  sweeper_ = &take_worker();
  workers_.home().switch_to(sweeper_->fiber);
  if (failure_) std::rethrow_exception(failure_);
  if (!has_waited()) return count;
  run_released();
  return sweep_.at.place.block_idx.x - first.x + 1;
}

block_thread& block::end_sweep(const thread_place& place) {
  start(place.block_idx);
  release_all();
  for (; threads_[next_].place.thread_idx != place.thread_idx; ++next_) threads_[next_].at = stop::returned;
  block_thread& waiting = threads_[next_++];
  waiting.runner = std::exchange(sweeper_, nullptr);
  waiting.runner->running = &waiting;
  return waiting;
}

void block::start(xyz<int> index) {
  if (threads_.empty()) make_threads();
  for (block_thread& each : threads_) each.place.block_idx = index;
  if (checks_ != nullptr) shared_.wipe();
}

void block::run() {
  if (checks_ != nullptr) {
    checks_->begin_block(launch_.warp_size);
    shared_.show_to_checker();
  }
  release_all();
  run_released();
  if (checks_ == nullptr) return;
  try {
    shared_.check_margins();
  } catch (const body_fault&) {
    std::rethrow_exception(located_failure(position(threads_.front().place)));
  }
  checks_->judge_unwritten(true);
}

void block::run_released() {
  for (;; release_all()) {
    do {
      run_ready();
    } while (waiting_lanes_ > 0 && release_warps());
    for (const block_thread& each : threads_) {
      if (each.at != stop::returned || !is_finished()) require_same(threads_.front(), each);
    }
    if (threads_.front().at != stop::block) return;
  }
}

worker& block::take_worker() {
  worker& taken = workers_.take_idle();
  taken.job = this;
  return taken;
}

void block::run_ready() {
  while (next_ < ready_.size() && !failure_) {
    worker* runner = ready_[next_]->runner;
    if (runner != nullptr) ++next_;
    workers_.home().switch_to((runner != nullptr ? *runner : take_worker()).fiber);
  }
  if (failure_) std::rethrow_exception(failure_);
  ready_.clear();
  next_ = 0;
}

// Going straight to the next thread halves the switches, and the processor predicts its returns from the last one's.
os::fiber& block::next_fiber() {
  const bool is_waiting = next_ < ready_.size() && ready_[next_]->runner != nullptr && !failure_ && !unwinding_;
  return is_waiting ? ready_[next_++]->runner->fiber : workers_.home();
}

os::fiber& block::start_threads(worker& self) {
  block_thread*& started = self.running;
  const auto end_thread = [&] {
    sweeper_ = nullptr;
    if (started == nullptr) return;
    started->at = stop::returned;
    std::exchange(started, nullptr)->runner = nullptr;
  };
  try {
    // One way out serves them all. Making it takes as long as a short thread does.
    os::call_with_escape([&] {
      if (sweeper_ == &self) {
        launch_.code.sweep(launch_.closure, sweep_);
        end_thread();
      }
      while (next_ < ready_.size() && ready_[next_]->runner == nullptr && !failure_ && !unwinding_) {
        started = ready_[next_++];
        started->runner = &self;
        if (checks_ != nullptr) checks_->resume(started->number);
        launch_.code.run_thread(launch_.closure, *started);
        if (checks_ != nullptr) checks_->settle();
        end_thread();
      }
    });
  } catch (const abandoned&) {
    // The failure that caused it is on its way.
    end_thread();
  } catch (...) {
    const thread_place& at = started != nullptr ? started->place : sweep_.at.place;
    const bool is_exact = started != nullptr || sweep_.is_exact;
    failure_ = located_failure(is_exact ? kernel_position_text(at, launch_.place()) : position(at));
    end_thread();
  }
  workers_.give_back(self);
  return next_fiber();
}

std::uint64_t block::wait(block_thread& self, stop at, const std::source_location& where) {
  if (!unwinding_) {
    if (checks_ != nullptr) checks_->settle();
    self.at = at;
    self.where = where;
    if (at == stop::warp) ++waiting_lanes_;
    const os::escape_keeper kept;
    self.runner->fiber.switch_to(next_fiber());
  }
  if (unwinding_) throw abandoned{};
  if (checks_ != nullptr) checks_->resume(self.number);
  return self.answer;
}

void block::pass_fence(bool of_grid) {
  if (checks_ != nullptr) {
    checks_->settle();
    const own_allocations of_the_checks;
    checks_->order.pass_fence(of_grid ? sim::fence_scope::grid : sim::fence_scope::block);
    return;
  }
  // Other blocks are running on other cores. This orders memory as a fence does, and ThreadSanitizer can follow it.
  static constinit std::atomic<unsigned> fences{0};
  fences.fetch_add(1, std::memory_order_seq_cst);
}

}  // namespace par::detail::blocks
