// A product of two tables, as the headers hand it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/task.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <type_traits>

namespace par::detail {

/// A product with few results and many terms cuts its depth into chunks, whose totals are joined afterwards. A *layer*
/// is one chunk of one product of the batch, and the chunk counts for more.
struct product_shape {
  index_t batch, height, width, depth;
  /// The last chunk may be shorter.
  index_t chunks, chunk_depth;

  PAR_FN index_t layers() const { return batch * chunks; }
  PAR_FN index_t first_of(index_t layer) const { return layer / batch * chunk_depth; }
  PAR_FN index_t depth_of(index_t layer) const {
    const index_t left = depth - first_of(layer);
    return left < chunk_depth ? left : chunk_depth;
  }
};

/// Throws unless the three shapes fit each other. The chunks depend on them alone.
product_shape shape_of_product(const index_space& out, const index_space& a, const index_space& b,
                               const std::source_location& where);

/// A block's results, and a thread's, which it keeps in registers.
struct product_tile {
  int rows, columns, own_rows, own_columns;
  /// The buffers of shared memory that operands pass through.
  int stages;

  constexpr int threads() const { return rows / own_rows * (columns / own_columns); }
};

/// Kernel 0 has a thread for each result, and kernel `k + 1` has tile `k`.
inline constexpr product_tile product_tiles[] = {{128, 128, 8, 8, 2}, {64, 64, 8, 4, 3}, {32, 32, 4, 4, 3}};
inline constexpr int product_kernel_count = 1 + std::extent_v<decltype(product_tiles)>;

/// The tiles of one launch are numbered by layer, row and column.
struct product_plan {
  std::uint32_t across, down;
  index_t first_tile;
};

/// The results of one layer that a CPU thread takes at once.
struct product_part {
  index_t layer, y, x, rows, columns;
};

/// The code that was compiled for one product. What a device cannot run is null.
struct product_code {
  body_type body;
  void (*run_index)(const void* closure, const index_t* layer_y_x);
  void (*run_part)(const void* closure, const product_part& part);
  const void* kernels[product_kernel_count];
};

/// `longest_stride` is the largest step in either operand's last two axes.
void launch_product(const task& what, const product_code& code, const product_shape& shape, index_t longest_stride);

/// For tests: the kernel of this thread's products, where it can run. With -1 the tuner chooses.
extern constinit thread_local int forced_product_kernel;

}  // namespace par::detail
