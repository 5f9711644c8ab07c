// A block's shared memory on the host.
#pragma once

#include "base/aligned_room.hpp"
#include "sim/checker.hpp"

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

namespace par::detail::blocks {

class shared_memory {
 public:
  /// `checks` is null on the CPU.
  shared_memory(std::size_t dynamic_bytes, sim::checker* checks);

  void* tile(const void* key, std::size_t bytes);
  std::byte* dynamic() const { return dynamic_; }
  control* owner_of(const std::byte* start, std::size_t bytes) const;

  // The simulator's part

  /// For a new block.
  void wipe();
  void show_to_checker() const;
  /// Throws a body_fault if a thread has written just outside any piece.
  void check_margins() const;

 private:
  struct piece {
    const void* key;
    std::size_t bytes;
    aligned_room room;
    std::byte* start;
    std::optional<sim::watched_memory> watched;
  };

  piece& add(const void* key, std::size_t bytes);

  sim::checker* checks_;
  std::vector<std::unique_ptr<piece>> pieces_;
  std::size_t tile_bytes_ = 0;
  std::byte* dynamic_ = nullptr;
};

}  // namespace par::detail::blocks
