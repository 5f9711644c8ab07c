#include "base/process.hpp"

#include "os/os.hpp"

#include <utility>

namespace par::detail {
namespace {

[[maybe_unused]] const bool lock_watches_fork = watch_fork(nullptr, nullptr, nullptr);

}  // namespace

std::mutex& bookkeeping() { return immortal<std::mutex>(); }

bool watch_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  static constinit bool has_lock = false;
  const auto unlock = [] { bookkeeping().unlock(); };
  if (!std::exchange(has_lock, true)) os::on_fork([] { bookkeeping().lock(); }, unlock, unlock);
  os::on_fork(before, in_parent, in_child);
  return true;
}

}  // namespace par::detail
