#include "sim/shadow.hpp"

#include "base/text.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace par::detail::sim {
namespace {

using filler_bytes = std::array<std::byte, sizeof(filler)>;

}  // namespace

void fill(std::byte* start, std::size_t bytes, filler with) {
  const std::size_t whole = bytes / sizeof with * sizeof with;
  for (std::size_t at = 0; at < whole; at += sizeof with) std::memcpy(start + at, &with, sizeof with);
  std::memcpy(start + whole, &with, bytes - whole);
}

bool holds(const std::byte* start, std::size_t bytes, filler sought) {
  if (bytes >= sizeof sought && reinterpret_cast<std::uintptr_t>(start) % sizeof sought == 0 &&
      std::memcmp(start, &sought, sizeof sought) != 0) {
    return false;
  }
  const auto word = std::bit_cast<filler_bytes>(sought);
  const std::size_t head = std::min(bytes, word.size());
  for (const std::byte* at = start; at < start + head; ++at) {
    if (*at != word[reinterpret_cast<std::uintptr_t>(at) % word.size()]) return false;
  }
  // The rest must repeat the first word.
  return std::memcmp(start, start + head, bytes - head) == 0;
}

bool contains(const std::byte* start, std::size_t bytes, filler sought) {
  for (std::size_t at = (0 - reinterpret_cast<std::uintptr_t>(start)) % sizeof sought; at + sizeof sought <= bytes;
       at += sizeof sought) {
    if (std::memcmp(start + at, &sought, sizeof sought) == 0) return true;
  }
  return false;
}

void shadow::add_cells(int shift) {
  cells_[shift].reset(static_cast<cell*>(take_zeroed(((bytes_ >> shift) + 1) * sizeof(cell))));
}

std::byte* shadow::former_bytes() {
  if (!former_) former_.reset(static_cast<std::byte*>(take_zeroed(bytes_)));
  return former_.get();
}

void* shadow::take_zeroed(std::size_t bytes) const {
  if (void* const zeroed = std::calloc(bytes, 1)) return zeroed;
  throw out_of_memory(text("par: the simulator needs ", bytes_text(bytes), " to check an array of ", bytes_text(bytes_),
                           ", and the host has no room; simulate a smaller size"));
}

}  // namespace par::detail::sim
