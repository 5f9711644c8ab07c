// Which arrays of a launch move in pieces, and how large the pieces are.
#pragma once

#include "launch/promises.hpp"

#include <optional>
#include <vector>

namespace par::detail {

/// The device works on one piece while the next comes and the last goes.
inline constexpr index_t pieces_in_flight = 3;

struct byte_span {
  std::size_t begin, end;
  std::size_t size() const { return end - begin; }
};

struct streamed_array {
  allocation* array;
  /// Where row 0 begins.
  std::size_t start;
  row_layout rows;
  index_t halo;
  bool writes, overwrites;

  /// The bytes of those rows, and of as many more on each side.
  byte_span bytes_of(row_span own, index_t more) const;
};

struct stream_plan {
  division cuts;
  std::vector<streamed_array> arrays;
  /// In each piece.
  index_t positions;

  /// The most bytes of that array in any piece.
  std::size_t window_of(const streamed_array& moved) const;
};

/// Nothing if every array is there already, or has to move whole.
std::optional<stream_plan> plan_streaming(const work& job, binding& closure, backend& to);

}  // namespace par::detail
