#include "launch/recorder.hpp"

#include "base/text.hpp"
#include "device/thread_state.hpp"

#include <par/error.hpp>
#include <par/graph.hpp>

namespace par::detail {

recorder::recorder(std::source_location where)
    : loops_(std::make_shared<recording>(where)), first_queue_(this_thread().current_queue()) {
  require_host_access("par::record");
  mode.guard = this;
}

recorder::~recorder() { mode.guard = nullptr; }

void recorder::add(const work& job, queue& wanted) { loops_->add(job, wanted, &wanted != &first_queue_); }

void recorder::note_reassignment(const void* handle, reference before, reference after) noexcept {
  if (born_.contains(handle)) return;
  reassigned_.try_emplace(handle, reassignment{before, after}).first->second.after = after;
}

void recorder::note_birth(const void* handle) noexcept { born_.insert(handle); }

std::shared_ptr<recording> recorder::finish() {
  const auto used = loops_->arrays();
  for (const auto& [handle, change] : reassigned_) {
    const auto& [before, after] = change;
    // One that ends empty was moved into a body.
    if (after.owner == nullptr || (after.owner == before.owner && after.data == before.data)) continue;
    if (used.contains(before.owner)) {
      const allocation* const array = allocation_of(before);
      throw error(text("par: the recording at ", place_text(loops_->where), " leaves the handle of ", array->describe(),
                       " swapped or reassigned. A replay repeats the loops and not the swap; record two steps, so that "
                       "every handle ends where it began"));
    }
  }
  return loops_;
}

graph record_calls(void (*call)(void*), void* loops, std::source_location where) {
  recorder active(where);
  call(loops);
  return graph(active.finish());
}

}  // namespace par::detail
