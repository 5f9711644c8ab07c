// The steps of a launch: find the work's arrays, choose the queue, make them current there, run.
#pragma once

#include "device/queue.hpp"
#include "launch/array_set.hpp"
#include "launch/binding.hpp"
#include "launch/speeds.hpp"
#include "launch/work.hpp"

#include <string_view>

namespace par::detail {

/// The steps that move and run nothing. Null if the job has nothing to do.
queue* prepare(const work& job, queue& wanted, binding& closure);

// The steps one by one, for par::automatic().

struct launch_frame {
  binding closure;
  array_set arrays;
};

/// Whether the body was compiled for that device.
bool can_run(const task& what, const backend& on);
/// Checks the job, whose arrays have been found, and loads its code. False if it has nothing to do.
bool admit(const work& job, queue& on, binding& closure);

struct launch_notes {
  launch_times* times = nullptr;
  /// For the profile: why it runs there.
  std::string_view reason{};
};
mark run_admitted(const work& job, queue& on, launch_frame& frame, const launch_notes& notes = {});

}  // namespace par::detail
