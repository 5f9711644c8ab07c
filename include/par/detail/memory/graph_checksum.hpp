// How a launch finds out that a body has written to a shared object. The host and the device both read this.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/shared_node.hpp>

#include <cstdint>

#define PAR_DETAIL_CHANGED_GRAPH \
  "the body writes to an object behind a par::shared_ptr, and not to an element. Keep that value in a par::vector"

namespace par::detail {

/// The part of a graph that bodies only read, in chunks with a checksum each.
struct checked_chunks {
  static constexpr unsigned words_each = 2048;

  const std::uint64_t* words = nullptr;
  const std::uint32_t* sums = nullptr;
  std::uint32_t count = 0;

  /// A chunk's checksum is the sum of these, for each word and its number in the chunk.
  PAR_FN PAR_DETAIL_INLINE static std::uint32_t term(std::uint64_t word, unsigned number) {
    const std::uint64_t folded = (word ^ word >> 32) * (0x9E37'79B9'7F4A'7C15 + 2 * std::uint64_t{number});
    return static_cast<std::uint32_t>(folded >> 32) + static_cast<std::uint32_t>(folded);
  }
};

/// The instances of check_graph, in graph_kernels.hpp.
extern const listed_kernel* graph_checkers;

}  // namespace par::detail
