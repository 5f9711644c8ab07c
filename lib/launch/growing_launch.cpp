#include "launch/growing_launch.hpp"

#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "launch/stages.hpp"
#include "memory/allocation.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace par::detail {

growing_launch::growing_launch(const work& job, queue& on, binding& closure) : job_(job), on_(on), closure_(closure) {
  std::vector<allocation*> exclusive;
  for (const stage_request& stage : stage_requests(job.what, job.what.closure)) {
    if (stage.start_growth == nullptr) continue;
    const growth& started = *arguments_.emplace_back(stage.start_growth(stage.argument, job.what.where));
    if (started.exclusive.owner != nullptr) exclusive.push_back(allocation_of(started.exclusive));
  }
  std::ranges::sort(exclusive);
  if (std::ranges::adjacent_find(exclusive) != exclusive.end())
    throw error(text("par: the loop at ", place_text(job.what.where), " gets one map in two arguments; pass it once"));
  for (allocation* const each : exclusive) locks_.emplace_back(each->growth_mutex);
  closure.growing = this;
}

void growing_launch::attach(const void* bound) {
  auto argument = arguments_.begin();
  auto store = stores.begin();
  for (const stage_request& stage : stage_requests(job_.what, bound)) {
    if (stage.start_growth == nullptr) continue;
    for (growing_list& list : (*argument)->lists) list.segments = store->table, list.requests = store++->requests;
    (*argument++)->attach(const_cast<void*>(stage.argument));
  }
}

void growing_launch::join(growing_list& list, const segment_store& store) {
  const int last = store.last_segment();
  if (last < 0) return;
  const allocation_ptr whole(new allocation(store.bytes_of(last + 1), contents::undefined));
  allocation& first = *allocation_of(list.items);
  const std::scoped_lock lock(whole->mutex, first.mutex);
  const auto gather = [&](std::byte* to, const std::byte* from, const auto& copy) {
    copy(to, from, static_cast<std::size_t>(list.capacity) * list.item_size);
    for (int segment = 0; segment <= last; ++segment) {
      if (const std::byte* const items = store.address_of(segment))
        copy(to + store.bytes_of(segment), items, store.bytes_of(segment));
    }
  };
  if (device_queue* const device = on_.with_memory()) {
    const std::byte* const from = first.place(*device, intent::read).data;
    std::array locked{whole.get(), &first};
    std::ranges::sort(locked);
    placement both{locked};
    replica& to = whole->place(*device, intent::overwrite, both);
    gather(to.data, from,
           [&](std::byte* into, const std::byte* items, std::size_t bytes) { device->copy(into, items, bytes); });
    whole->commit(to, device->advance(), &first.sources());
    device->wait();
  } else {
    gather(whole->fill_on_host(), first.current_on_host(), std::memcpy);
  }
  first.swap_memory(*whole);
  list.capacity = index_t{2} << last;
}

std::exception_ptr growing_launch::settle(const loop_progress& loop) {
  std::exception_ptr first_error;
  const auto succeeds = [&](const auto& step) {
    try {
      return step(), true;
    } catch (...) {
      if (!first_error) first_error = std::current_exception();
      return false;
    }
  };
  succeeds([&] { on_.wait(); });
  auto store = stores.begin();
  for (const auto& argument : arguments_) {
    bool are_whole = true;
    for (growing_list& list : argument->lists) {
      are_whole &= succeeds([&] {
        const segment_store& own = *store++;
        join(list, own);
        if (const std::exception_ptr failure = own.failure()) std::rethrow_exception(failure);
      });
    }
    // The first read of the loop's results throws its failure, if it has one.
    if (!succeeds([&] { argument->settle(loop, are_whole); })) succeeds([&] { argument->settle(loop, are_whole); });
  }
  stores.clear();
  return first_error;
}

mark growing_launch::run(const std::function<mark(const work&)>& launch) {
  // The arguments' own loops go where this one does.
  const value_scope chosen(this_thread().chosen, &on_);
  backend& device = on_.device();
  const division cuts = job_.divide(device);
  const bool can_cut = cuts.is_loose && !job_.traits.has_inner_loops;
  const index_t least_piece = device.facts.gpu ? 1 << 18 : on_.with_memory() != nullptr ? 1 << 10 : 1 << 16;
  const std::size_t spare_bytes = device.facts.gpu ? ledger::of(device).limit() / 32
                                                   : std::min<std::size_t>(ledger::of(device).limit() / 32, 256 << 20);
  loop_progress loop{0, can_cut ? job_.size : std::max<index_t>(likely_calls(job_, closure_), 1),
                     can_cut ? least_piece : 0, spare_bytes};
  mark last;
  while (loop.left > 0) {
    index_t count = loop.left;
    for (const auto& argument : arguments_) {
      count = std::min(count, argument->prepare(loop));
      for (const growing_list& list : argument->lists)
        stores.emplace_back(device, list.item_size, argument->noun, job_.what.where);
    }
    count = can_cut ? std::max(count / cuts.unit, index_t{1}) * cuts.unit : loop.left;
    const bool is_whole = loop.done == 0 && count == loop.left;
    if (!is_whole) closure_.serve_part();
    std::exception_ptr failure;
    try {
      last = is_whole ? launch(job_) : launch(*job_.piece(loop.done, loop.done + count));
    } catch (...) {
      failure = std::current_exception();
    }
    loop.done += count;
    loop.left -= count;
    const std::exception_ptr in_settling = settle(loop);
    if (failure || in_settling) std::rethrow_exception(failure ? failure : in_settling);
  }
  return last;
}

}  // namespace par::detail
