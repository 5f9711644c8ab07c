// Fibers from Boost.Context.
#include "os/fiber.hpp"
#include "os/fiber_stack.hpp"

#ifdef PAR_BOOST_FIBERS
#include <boost/context/fiber.hpp>

#include <utility>

namespace par::detail::os {
namespace {

/// Lends Boost a stack that is owned elsewhere.
struct lent_stack {
  const fiber_stack* stack;

  boost::context::stack_context allocate() const {
    boost::context::stack_context lent;
    lent.size = stack->bytes();
    lent.sp = stack->bottom() + stack->bytes();
    return lent;
  }
  static void deallocate(boost::context::stack_context& /*lent*/) noexcept {}
};

}  // namespace

struct fiber::state {
  fiber_stack stack;
  boost::context::fiber caller, self;
};

fiber::fiber(void (*entry)(void*), void* argument) : state_(std::make_unique<state>()) {
  state_->self = {std::allocator_arg, lent_stack{&state_->stack}, [=, this](boost::context::fiber&& caller) {
                    state_->caller = std::move(caller);
                    entry(argument);
                    return std::move(state_->caller);
                  }};
}

fiber::~fiber() = default;

void fiber::resume() { state_->self = std::move(state_->self).resume(); }

void fiber::suspend() { state_->caller = std::move(state_->caller).resume(); }

}  // namespace par::detail::os
#endif
