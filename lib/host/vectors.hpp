// Which clone of a host loop a launch may run.
#pragma once

#include "launch/binding.hpp"

#include <par/detail/base/mode.hpp>

#include <utility>

namespace par::detail::host {

/// `bound` is the closure.
vector_set vectors_for(binding& closure, const std::byte* bound);

/// This thread's loops use that set while it lives.
class vector_scope : immovable {
 public:
  explicit vector_scope(vector_set chosen) : outer_(std::exchange(mode.vectors, chosen)) {}
  ~vector_scope() { mode.vectors = outer_; }

 private:
  vector_set outer_;
};

/// For tests: a narrower set than the processor's, for the loops that start from now on.
void limit_vectors(vector_set widest);

}  // namespace par::detail::host
