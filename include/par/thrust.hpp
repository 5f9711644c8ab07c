// Any Thrust algorithm on par's arrays: on the GPU under nvcc or HIP, and on one host thread under a plain compiler.
#pragma once

#include <par/detail/algorithms/thrust_step.hpp>
#include <par/par.hpp>

#include <source_location>
#include <utility>

namespace par {

/// An array's elements where the algorithm runs. It lasts as long as the call that gave it.
template <class T>
class thrust_range {
 public:
  thrust_range(T* first, index_t size) : first_(first), size_(size) {}

  PAR_FN T* begin() const { return first_; }
  PAR_FN T* end() const { return first_ + size_; }
  PAR_FN index_t size() const { return size_; }

 private:
  T* first_;
  index_t size_;
};

inline namespace PAR_DETAIL_COMPILER {

/// The execution policy to give Thrust. On a GPU it uses par's stream and memory pool.
using thrust_policy = decltype(detail::policy_for(std::declval<const detail::thrust_place&>()));

/// Makes the arrays current on the device, and returns `call(policy, ranges...)`, with a thrust_range for each.
template <class Call, PAR_DETAIL_ARGUMENT_TYPES>
auto with_thrust(const Call& call, PAR_DETAIL_ARGUMENTS) {
  return detail::with_caller(
      [&](const std::source_location& where, const detail::any_handle auto&... arrays) {
        return detail::call_thrust(where, call, arrays.flat()...);
      },
      PAR_DETAIL_GIVEN);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
