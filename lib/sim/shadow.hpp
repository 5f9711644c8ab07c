// What the simulator remembers about a block of memory: who last used each element, and whether any is unwritten.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace par::detail::sim {

/// How an element was used, as a set. An atomic that changes nothing is the empty set.
enum usage : unsigned {
  plain_read = 1,
  plain_write = 2,
  atomic_write = 4,
  /// A plain write to a struct or a tile that the same thread also changes atomically.
  plain_beside_atomic = plain_write | atomic_write
};

constexpr bool conflict(unsigned one, unsigned other) {
  const unsigned both = one | other;
  return (both & plain_write) != 0 || (one != 0 && other != 0 && both == (plain_read | atomic_write));
}

/// One use of an element. All zero is a use before any launch, so a shadow never needs clearing.
struct cell {
  /// While the running index or thread has the element, `time` is the place of the rest in the checker's list.
  std::uint64_t open : 1;
  std::uint64_t uses : 3;
  /// With the uses that barriers have put behind it, which still race with other blocks.
  std::uint64_t block_uses : 3;
  std::uint64_t thread : 10;
  std::uint64_t time : 47;
};

/// Fresh memory holds one of these words. As a float or a double it is a NaN, which arithmetic passes on intact.
enum class filler : std::uint32_t { array = 0x7FFD'CDCD, shared = 0x7FFD'ABAB, in_trial = 0x7FFD'EFEF };

/// `start` is aligned to a word.
void fill(std::byte* start, std::size_t bytes, filler with);
bool holds(const std::byte* start, std::size_t bytes, filler sought);
/// Whether any aligned word among them is that filler.
bool contains(const std::byte* start, std::size_t bytes, filler sought);

enum class unwritten : std::uint8_t { all, some, none };

class shadow {
 public:
  shadow(std::size_t bytes, unwritten initial) : blank(initial), bytes_(bytes) {}

  std::size_t bytes() const { return bytes_; }

  /// A cell for each 2^`shift` bytes. They take memory only where they are used.
  cell* cells(int shift) {
    if (!cells_[shift]) add_cells(shift);
    return cells_[shift].get();
  }
  /// Null if nothing has used that size.
  cell* existing_cells(int shift) const { return shift < sizes ? cells_[shift].get() : nullptr; }

  /// For each byte of a struct, what it held before its last change.
  std::byte* former_bytes();

  static constexpr int sizes = 5;
  unwritten blank;

 private:
  struct releaser {
    void operator()(void* zeroed) const { std::free(zeroed); }
  };

  void add_cells(int shift);
  void* take_zeroed(std::size_t bytes) const;

  std::size_t bytes_;
  std::array<std::unique_ptr<cell[], releaser>, sizes> cells_;
  std::unique_ptr<std::byte[], releaser> former_;
};

}  // namespace par::detail::sim
