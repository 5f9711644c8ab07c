// The operators of an accumulator's element, which can only be added to.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/atomic_steps.hpp>

namespace par::detail {

/// `Bin` derives from it, and has `add(value)`.
template <class Bin, class T>
class adding_operators {
 public:
  PAR_FN PAR_DETAIL_INLINE void operator+=(T value) const { static_cast<const Bin*>(this)->add(value); }
  PAR_FN PAR_DETAIL_INLINE void operator-=(T value) const { *this += negated(value); }
  PAR_FN PAR_DETAIL_INLINE void operator++() const { *this += T(1); }
  PAR_FN PAR_DETAIL_INLINE void operator++(int) const { *this += T(1); }
  PAR_FN PAR_DETAIL_INLINE void operator--() const { *this -= T(1); }
  PAR_FN PAR_DETAIL_INLINE void operator--(int) const { *this -= T(1); }

 private:
  friend Bin;
  adding_operators() = default;
};

}  // namespace par::detail
