// One thread's share of a range.
#pragma once

#include <par/config.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

/// Every `stride`th index of a range. It is its own iterator.
class strided_share {
 public:
  struct sentinel {};
  using value_type = index_t;
  using difference_type = std::ptrdiff_t;

  PAR_FN PAR_DETAIL_INLINE strided_share(const range& all, index_t first, index_t stride)
      : all_(all), position_(static_cast<std::uint64_t>(first)), stride_(static_cast<std::uint64_t>(stride)) {}

  PAR_FN PAR_DETAIL_INLINE strided_share begin() const { return *this; }
  PAR_FN PAR_DETAIL_INLINE static sentinel end() { return {}; }

  PAR_FN PAR_DETAIL_INLINE index_t operator*() const { return all_[static_cast<index_t>(position_)]; }
  PAR_FN PAR_DETAIL_INLINE strided_share& operator++() {
    position_ += stride_;
    return *this;
  }
  PAR_FN PAR_DETAIL_INLINE bool operator==(sentinel) const {
    return position_ >= static_cast<std::uint64_t>(all_.size());
  }

 private:
  range all_;
  // Unsigned, so that the step past the largest index does not overflow.
  std::uint64_t position_, stride_;
};

}  // namespace par::detail
