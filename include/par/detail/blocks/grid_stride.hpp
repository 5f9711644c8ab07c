// One thread's share of a range.
#pragma once

#include <par/config.hpp>
#include <par/space.hpp>

#include <cstdint>

namespace par::detail {

/// Every `stride`th index of a range. It is its own iterator. It counts its turns before it starts, which lets the
/// compiler unroll the loop and keep several loads in flight.
class strided_share {
 public:
  struct sentinel {};

  PAR_FN PAR_DETAIL_INLINE strided_share(const range& all, index_t first, index_t stride)
      : index_(static_cast<std::uint64_t>(all[first])),
        step_(static_cast<std::uint64_t>(stride) * static_cast<std::uint64_t>(all.step())) {
    if (first >= all.size()) return;
    // Most threads of a large grid have one turn, and need no division.
    const auto beyond = static_cast<std::uint64_t>(all.size() - 1 - first), each = static_cast<std::uint64_t>(stride);
    turns_ = beyond < each ? 1 : beyond / each + 1;
  }

  PAR_FN PAR_DETAIL_INLINE strided_share begin() const { return *this; }
  PAR_FN PAR_DETAIL_INLINE static sentinel end() { return {}; }

  PAR_FN PAR_DETAIL_INLINE index_t operator*() const { return static_cast<index_t>(index_); }
  PAR_FN PAR_DETAIL_INLINE strided_share& operator++() {
    index_ += step_;
    --turns_;
    return *this;
  }
  PAR_FN PAR_DETAIL_INLINE bool operator==(sentinel) const { return turns_ == 0; }

 private:
  // Unsigned, so that the step past the last index may wrap.
  std::uint64_t index_, step_, turns_ = 0;
};

}  // namespace par::detail
