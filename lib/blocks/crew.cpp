#include "blocks/crew.hpp"

#include "base/process.hpp"
#include "blocks/block.hpp"

#include <par/error.hpp>

namespace par::detail::blocks {
namespace {

/// Enough for the largest block.
constexpr std::size_t most_kept_workers = 1024;

/// Under bookkeeping().
std::vector<std::unique_ptr<crew::roster>>& spare_rosters() {
  return immortal<std::vector<std::unique_ptr<crew::roster>>>();
}

[[noreturn]] void serve(void* erased) {
  worker& self = *static_cast<worker*>(erased);
  for (;;) self.fiber.switch_to(self.job->start_threads(self));
}

}  // namespace

worker::worker() try : fiber(serve, this) {
} catch (const std::bad_alloc&) {
  throw out_of_memory("par: the host has no room for the stacks of a block's threads; use smaller blocks");
}

crew::crew() {
  const std::scoped_lock lock(bookkeeping());
  if (spare_rosters().empty()) spare_rosters().push_back(std::make_unique<roster>());
  members_ = std::move(spare_rosters().back());
  spare_rosters().pop_back();
}

crew::~crew() {
  if (members_->all.size() > most_kept_workers) return;
  const std::scoped_lock lock(bookkeeping());
  spare_rosters().push_back(std::move(members_));
}

worker& crew::take_idle() {
  if (members_->idle.empty()) {
    // So that give_back() cannot fail.
    members_->idle.reserve(members_->all.capacity() + 1);
    return *members_->all.emplace_back(std::make_unique<worker>());
  }
  worker& taken = *members_->idle.back();
  members_->idle.pop_back();
  return taken;
}

}  // namespace par::detail::blocks
