// What every back end shares in giving a closure's stages their memory.
#pragma once

#include "launch/binding.hpp"
#include "launch/work.hpp"

#include <par/detail/launch/stage.hpp>

#include <vector>

namespace par::detail {

/// The requests point into `closure`. Only a launch's own copy of a closure may be changed through them.
std::vector<stage_request> stage_requests(const task& what, const void* closure);

/// The scratch of one thread or team.
std::size_t scratch_bytes(const task& what);
/// Throws unless the fewest threads that the work can run on have room for their scratch.
void check_scratch(const work& job, backend& on);

/// The stack that each thread of a GPU gets.
std::size_t stack_bytes(const task& what, const binding& closure);

/// How often the work is likely to call its body, or those of its inner loops.
index_t likely_calls(const work& job, binding& closure);
/// Whether a buffer of `bytes` for each of `owners` saves more time in atomics than it takes to clear and to merge.
bool buffer_pays(const stage_request& stage, std::size_t bytes, index_t owners, const work& job, binding& closure);

}  // namespace par::detail
