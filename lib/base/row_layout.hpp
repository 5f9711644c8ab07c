// Memory with gaps that belong to somebody else, as the rows of a region of an image have.
#pragma once

#include <cstddef>

namespace par::detail {

struct row_layout {
  std::size_t count, row_bytes, pitch;

  static row_layout packed(std::size_t bytes) { return {1, bytes, bytes}; }

  bool has_gaps() const { return count > 1; }
  /// From the first byte to the last.
  std::size_t span() const { return (count - 1) * pitch + row_bytes; }
  std::size_t bytes() const { return count * row_bytes; }

  friend bool operator==(const row_layout&, const row_layout&) = default;
};

}  // namespace par::detail
