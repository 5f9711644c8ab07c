// Runs work in pieces, with the next piece's rows on their way up and the last one's on their way down.
// To its arrays it is the host that reads and writes them. Each piece is an ordinary launch on buffers.
//
// There are three sets of buffers, and a queue for each direction of the link. A handle's address is shifted to before
// its buffer, so the body's indices stay those of the whole. The pieces of a reduction, and those of segments, are
// nodes of one tree, so the bits stay the same.
#pragma once

#include "launch/array_set.hpp"
#include "launch/stream_plan.hpp"

#include <memory>
#include <vector>

namespace par::detail {

class pipeline : immovable {
 public:
  /// Takes the memory that it needs, and only then opens the arrays.
  pipeline(const stream_plan& plan, device_queue& on);
  /// Waits for whatever still uses the host's memory.
  ~pipeline();

  /// Returns once the results are on the host, and throws any failure behind them.
  mark run(const work& job, binding& closure, array_set& arrays);

 private:
  struct copy_channels;
  struct copy_channels_returner {
    void operator()(copy_channels* used) const noexcept;
  };

  struct host_side {
    std::byte* start;
    /// The link takes it as it is.
    bool is_pinned;
  };

  /// One array's place in a slot. Ordinary host memory passes through pinned memory, one piece each way.
  struct staging_buffer {
    allocation_ptr buffer;
    std::byte *coming = nullptr, *going = nullptr;
    byte_span touched{}, own{};
  };

  struct slot {
    std::vector<staging_buffer> staging;
    mark uploaded, launched, downloaded;
    lineage sources;
    /// Null while it is free.
    std::unique_ptr<stamp> done;
  };

  struct host_copy {
    std::byte* to;
    const std::byte* from;
    std::size_t bytes;
  };

  void make_slots();
  void open_arrays();
  // These two leave the host's part of it in `copies_`.
  void empty(slot& used);
  void fill(slot& free, index_t begin, index_t end);
  void add_copy(std::byte* to, const std::byte* from, std::size_t bytes);
  void copy_on_host();
  void upload(slot& filled);
  void launch(slot& filled, const work& piece, binding& closure, std::span<const use> whole, array_set& arrays);
  void download(slot& launched);

  const stream_plan& plan_;
  device_queue& on_;
  const index_t pieces_;
  std::unique_ptr<copy_channels, copy_channels_returner> channels_;
  std::vector<host_side> hosts_;
  std::vector<slot> slots_;
  std::vector<host_copy> copies_;
};

}  // namespace par::detail
