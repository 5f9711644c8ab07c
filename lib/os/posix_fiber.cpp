// Fibers from the system's own contexts.
#include "os/fiber.hpp"
#include "os/fiber_stack.hpp"

#ifndef PAR_BOOST_FIBERS
#include <ucontext.h>

#include <cstdint>
#include <optional>

#ifdef PAR_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif
#ifdef PAR_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace par::detail::os {

struct fiber::state {
  void (*entry)(void*) = nullptr;
  void* argument = nullptr;
  std::optional<fiber_stack> stack;
  ucontext_t context{};

  // What the sanitizers need to follow a switch
  const void* stack_bottom = nullptr;
  std::size_t stack_bytes = 0;
  void* sanitizer_state = nullptr;
  state* came_from = nullptr;

  static void arrive([[maybe_unused]] const state& at) {
#ifdef PAR_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(at.sanitizer_state, &at.came_from->stack_bottom, &at.came_from->stack_bytes);
#endif
  }

  /// makecontext passes only ints, so the state's address comes in halves.
  static void start(unsigned high, unsigned low) {
    const state& own = *reinterpret_cast<const state*>(std::uint64_t{high} << 32 | low);
    arrive(own);
    own.entry(own.argument);
  }
};

fiber::fiber() : state_(std::make_unique<state>()) {}

fiber::fiber(void (*entry)(void*), void* argument) : fiber() {
  state& self = *state_;
  self.entry = entry;
  self.argument = argument;
  const fiber_stack& stack = self.stack.emplace();
  getcontext(&self.context);
  self.stack_bottom = self.context.uc_stack.ss_sp = stack.bottom();
  self.stack_bytes = self.context.uc_stack.ss_size = stack.bytes();
  const std::uint64_t address = reinterpret_cast<std::uintptr_t>(&self);
  makecontext(&self.context, reinterpret_cast<void (*)()>(state::start), 2, static_cast<unsigned>(address >> 32),
              static_cast<unsigned>(address));
#ifdef PAR_ADDRESS_SANITIZER
  // Or it would wipe its record of this stack at every switch.
  self.context.uc_stack = {};
#endif
#ifdef PAR_THREAD_SANITIZER
  self.sanitizer_state = __tsan_create_fiber(0);
#endif
}

fiber::~fiber() {
#ifdef PAR_ADDRESS_SANITIZER
  if (state_->stack) __asan_unpoison_memory_region(state_->stack->bottom(), state_->stack->bytes());
#endif
#ifdef PAR_THREAD_SANITIZER
  if (state_->stack) __tsan_destroy_fiber(state_->sanitizer_state);
#endif
}

void fiber::switch_to(fiber& next) {
  state &from = *state_, &to = *next.state_;
  to.came_from = &from;
#ifdef PAR_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(&from.sanitizer_state, to.stack_bottom, to.stack_bytes);
#endif
#ifdef PAR_THREAD_SANITIZER
  from.sanitizer_state = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(to.sanitizer_state, 0);
#endif
  swapcontext(&from.context, &to.context);
  state::arrive(from);
}

}  // namespace par::detail::os
#endif
