#include "sim/faults.hpp"

#include <atomic>

namespace par::detail::sim {
namespace {

constinit std::atomic<bool> armed{false};
constinit std::atomic<operation> failing_kind{operation::launch};
constinit std::atomic<long> countdown{0};

}  // namespace

void inject_fault(operation kind, long number) {
  failing_kind = kind;
  countdown = number;
  armed = true;
}

bool clear_fault() { return armed.exchange(false) && countdown <= 0; }

bool should_fail(operation kind) {
  if (!armed || kind != failing_kind) return false;
  const long left = --countdown;
  return left == 0 || (left < 0 && kind == operation::allocation);
}

}  // namespace par::detail::sim
