// Fibers from Boost.Context.
#include "os/fiber.hpp"
#include "os/fiber_stack.hpp"

#ifdef PAR_BOOST_FIBERS
#include <boost/context/fiber.hpp>

#include <optional>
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
  std::optional<fiber_stack> stack;
  /// Where it goes on. Boost hands that to the fiber that it switched to.
  boost::context::fiber rest;
  state* came_from = nullptr;
};

fiber::fiber() : state_(std::make_unique<state>()) {}

fiber::fiber(void (*entry)(void*), void* argument) : fiber() {
  const auto start = [=, this](boost::context::fiber&& left) {
    state_->came_from->rest = std::move(left);
    entry(argument);
    return boost::context::fiber();
  };
  state_->rest = {std::allocator_arg, lent_stack{&state_->stack.emplace()}, start};
}

fiber::~fiber() = default;

void fiber::switch_to(fiber& next) {
  next.state_->came_from = state_.get();
  boost::context::fiber left = std::move(next.state_->rest).resume();
  state_->came_from->rest = std::move(left);
}

}  // namespace par::detail::os
#endif
