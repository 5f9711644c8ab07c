// The one trait through which a kind of argument changes how it reaches a body.
#pragma once

namespace par::detail {

/// An argument reaches the body as a copy, unless a specialisation has some of these members:
///
///   type, pass(argument, loan)       what the closure holds in the argument's place, and how to make it
///   within(argument, space)          a copy that knows the loop's space, where the body takes only indices before it
///   lend(argument)                   host memory that is borrowed for the call; `pass` gets the loan
///   check(argument, all...)          throws if it cannot be passed beside the call's other arguments
///   finish(argument, passed, where)  one more step, once the loop is queued
///   stage                            for a type that closures hold: its state in each thread. See stage.hpp
template <class Argument>
struct passing {};

}  // namespace par::detail
