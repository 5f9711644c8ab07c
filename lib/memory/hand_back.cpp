// Hands borrowed memory back to its owner when a thread or a stream that has used it is waited for.
#include "base/process.hpp"
#include "device/failures.hpp"
#include "memory/borrows.hpp"

#include <algorithm>
#include <map>
#include <thread>

namespace par::detail {
namespace {

/// Under bookkeeping().
using users_by_borrow = std::multimap<allocation*, borrow_users>;

/// A child's copy of a device may be older than what the parent has since written to a file that they share.
void forget_all_users() { immortal<users_by_borrow>().clear(); }
[[maybe_unused]] const bool users_watch_fork = watch_fork(nullptr, nullptr, forget_all_users);

/// The first borrow after `last` that those users have had, locked. The lock keeps it alive: a count would make this
/// thread end a borrow that its owner believes to be over.
allocation* lock_next(const borrow_users& sought, allocation* last) {
  auto& all = immortal<users_by_borrow>();
  for (;; std::this_thread::yield()) {
    const std::scoped_lock lock(bookkeeping());
    const auto found = std::find_if(all.upper_bound(last), all.end(), [&](const auto& each) {
      return (sought.thread == 0 || each.second.thread == sought.thread) &&
             (sought.on == nullptr || each.second.on == sought.on);
    });
    if (found == all.end()) return nullptr;
    if (found->first->mutex.try_lock()) return found->first;
  }
}

void hand_back_to_owners(const borrow_users& users) {
  for (allocation* each = nullptr; (each = lock_next(users, each)) != nullptr;) {
    const std::scoped_lock lock(std::adopt_lock, each->mutex);
    try {
      each->hand_back();
    } catch (const no_device&) {  // NOLINT(bugprone-empty-catch): whoever reads it after a reset hears of that then
    } catch (...) {
      log_unless_seen(std::current_exception());
    }
  }
}

}  // namespace

void note_borrow_user(allocation& borrowed, const borrow_users& user) {
  auto& all = immortal<users_by_borrow>();
  const std::scoped_lock lock(bookkeeping());
  const auto [first, end] = all.equal_range(&borrowed);
  const auto is_same = [&](const auto& each) { return each.second.thread == user.thread && each.second.on == user.on; };
  if (std::none_of(first, end, is_same)) all.emplace(&borrowed, user);
  hand_back_borrows = hand_back_to_owners;
}

void forget_borrow_users(allocation& borrowed) noexcept {
  auto& all = immortal<users_by_borrow>();
  const std::scoped_lock lock(bookkeeping());
  all.erase(&borrowed);
}

}  // namespace par::detail
