// Which clone of a host loop a launch may run.
#pragma once

#include "launch/binding.hpp"

#include <par/detail/base/mode.hpp>

namespace par::detail::host {

/// `bound` is the closure.
vector_set vectors_for(binding& closure, const std::byte* bound);

/// For tests: a narrower set than the processor's, for the loops that start from now on.
void limit_vectors(vector_set widest);

}  // namespace par::detail::host
