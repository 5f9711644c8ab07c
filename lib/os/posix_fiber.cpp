// Fibers from the system's own contexts.
#include "os/fiber.hpp"
#include "os/fiber_stack.hpp"

#ifndef PAR_BOOST_FIBERS
#include <ucontext.h>

#ifdef PAR_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif
#ifdef PAR_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace par::detail::os {

/// One end of a switch, with what the sanitizers need to follow it.
struct fiber_side {
  ucontext_t context{};
  const void* stack_bottom = nullptr;
  std::size_t stack_bytes = 0;
  void* sanitizer_state = nullptr;
};

namespace {

void arrive([[maybe_unused]] fiber_side& at, [[maybe_unused]] fiber_side& from) {
#ifdef PAR_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(at.sanitizer_state, &from.stack_bottom, &from.stack_bytes);
#endif
}

void switch_sides(fiber_side& from, fiber_side& to) {
#ifdef PAR_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(&from.sanitizer_state, to.stack_bottom, to.stack_bytes);
#endif
#ifdef PAR_THREAD_SANITIZER
  from.sanitizer_state = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(to.sanitizer_state, 0);
#endif
  swapcontext(&from.context, &to.context);
  arrive(from, to);
}

}  // namespace

struct fiber::state {
  void (*entry)(void*) = nullptr;
  void* argument = nullptr;
  fiber_stack stack;
  fiber_side caller, self;

  /// makecontext cannot pass a pointer.
  static inline thread_local state* resumed = nullptr;

  static void start() {
    state& own = *resumed;
    arrive(own.self, own.caller);
    own.entry(own.argument);
  }
};

fiber::fiber(void (*entry)(void*), void* argument) : state_(std::make_unique<state>()) {
  state_->entry = entry;
  state_->argument = argument;
  fiber_side& self = state_->self;
  getcontext(&self.context);
  self.stack_bottom = self.context.uc_stack.ss_sp = state_->stack.bottom();
  self.stack_bytes = self.context.uc_stack.ss_size = state_->stack.bytes();
  makecontext(&self.context, state::start, 0);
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
  __asan_unpoison_memory_region(state_->stack.bottom(), state_->stack.bytes());
#endif
#ifdef PAR_THREAD_SANITIZER
  __tsan_destroy_fiber(state_->self.sanitizer_state);
#endif
}

void fiber::resume() {
  state::resumed = state_.get();
  switch_sides(state_->caller, state_->self);
}

void fiber::suspend() { switch_sides(state_->self, state_->caller); }

}  // namespace par::detail::os
#endif
