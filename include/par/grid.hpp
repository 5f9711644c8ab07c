// The shape of a kernel's launch.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/space.hpp>

#include <source_location>

namespace par {

/// A number of blocks or threads along 1 to 3 axes. An integer converts to one.
struct dim {
  template <detail::integer X, detail::integer Y = int, detail::integer Z = int>
  constexpr dim(X along_x, Y along_y = 1, Z along_z = 1)
      : x(detail::to_index(along_x)), y(detail::to_index(along_y)), z(detail::to_index(along_z)) {}

  friend constexpr bool operator==(const dim&, const dim&) = default;

  index_t x, y, z;
};

class grid;

namespace detail {
inline const std::source_location& location_of(const grid& of);
}

/// What goes in a kernel's brackets: `{blocks, threads}`, or `{blocks, threads, dynamic_shared_bytes}`.
class grid {
 public:
  template <detail::integer Bytes = int>
  grid(dim blocks, dim threads, Bytes shared_bytes = 0, std::source_location where = PAR_DETAIL_HERE)
      : blocks_(blocks), threads_(threads), shared_bytes_(detail::to_index(shared_bytes)), where_(where) {}

  dim blocks() const { return blocks_; }
  /// In each block.
  dim threads() const { return threads_; }
  index_t shared_bytes() const { return shared_bytes_; }

 private:
  friend const std::source_location& detail::location_of(const grid& of);

  dim blocks_, threads_;
  index_t shared_bytes_;
  std::source_location where_;
};

inline const std::source_location& detail::location_of(const grid& of) { return of.where_; }

}  // namespace par
