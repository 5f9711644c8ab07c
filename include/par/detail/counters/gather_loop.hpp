// A loop whose threads gather additions or items before they touch shared memory, as the headers hand it over.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/task.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

/// A GPU thread runs this many indices before it passes on what they gave, so that their loads are in flight together.
inline constexpr int gathered_indices = 8;
inline constexpr int most_table_copies = 32;

/// An accumulator's table.
struct table_facts {
  /// 0 for another argument.
  index_t bins = 0;
  std::size_t element_size = 0;
  /// It has no gaps, and an int can count its bins. Otherwise each addition is an atomic.
  bool is_packed = true;
  /// Adds some bins of `count` private copies to the table.
  void (*merge)(const void* closure, void* const* copies, int count, index_t begin, index_t end) = nullptr;
};

struct gather_plan {
  /// The shared memory of each accumulator.
  std::uint32_t table_bytes;
};

/// The wide one takes adjacent indices. The direct one is a plain loop, which gathers nothing.
enum gather_kernel : std::uint8_t { plain_gather, wide_gather, direct_gather, gather_kernel_count };

/// The code that was compiled for one body. What a device cannot run is null.
struct gather_code {
  body_type body;
  int arguments;
  void (*describe)(const void* closure, table_facts* each_argument);
  /// `copies` has this thread's private table for each argument, or null.
  void (*run_positions)(const void* closure, void* const* copies, const index_space& space, index_t begin, index_t end,
                        index_t& failed);
  void (*run_index)(const void* closure, const index_t* index);
  const void* kernels[gather_kernel_count];
};

void launch_gathering(const task& what, const gather_code& code, const index_space& space);

}  // namespace par::detail
