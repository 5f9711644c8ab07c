// Windows' own fibers, which switch without a system call.
#include "os/fiber.hpp"
#include "os/windows_api.hpp"

namespace par::detail::os {
namespace {

constexpr std::size_t first_stack_bytes = std::size_t{8} << 10;

}  // namespace

struct fiber::state {
  void (*entry)(void*) = nullptr;
  void* argument = nullptr;
  void* self = nullptr;

  static void WINAPI start(void* own) { static_cast<state*>(own)->entry(static_cast<state*>(own)->argument); }
};

fiber::fiber() : state_(new state) {}

fiber::fiber(void (*entry)(void*), void* argument) : state_(new state{entry, argument}) {
  state_->self = CreateFiberEx(first_stack_bytes, stack_bytes, FIBER_FLAG_FLOAT_SWITCH, state::start, state_.get());
  if (state_->self == nullptr) throw std::bad_alloc();
}

fiber::~fiber() {
  if (state_->entry != nullptr) DeleteFiber(state_->self);
}

void fiber::switch_to(fiber& next) {
  // Only a fiber can switch to another. The thread stays one, which changes nothing else about it.
  if (!IsThreadAFiber() && ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH) == nullptr) throw std::bad_alloc();
  state_->self = GetCurrentFiber();
  SwitchToFiber(next.state_->self);
}

}  // namespace par::detail::os
