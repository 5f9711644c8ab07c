// A matrix product through tiles in shared memory. Each element that a block loads is used `Width` times.
#pragma once

#include <par/par.hpp>

template <int Width>
struct product_tiles {
  float a[Width][Width], b[Width][Width];
};

using input_matrix = par::array<const float, 2>;
using output_matrix = par::array<float, 2>;

/// out = left * right, for any sizes.
template <int Width>
void multiply(const input_matrix& left, const input_matrix& right, const output_matrix& out) {
  const auto product = par::kernel([] __device__(par::thread t, input_matrix a, input_matrix b, output_matrix c) {
    const int rows = static_cast<int>(c.extent(0)), columns = static_cast<int>(c.extent(1));
    const int depth = static_cast<int>(a.extent(1));
    auto& tile = t.shared<product_tiles<Width>>();
    const int tx = t.thread_idx().x, ty = t.thread_idx().y;
    const int x = t.block_idx().x * Width + tx, y = t.block_idx().y * Width + ty;
    float total = 0;
    // Threads past the edge load zeros and do not return, because every thread has to reach the barriers.
    for (int base = 0; base < depth; base += Width) {
      tile.a[ty][tx] = y < rows && base + tx < depth ? a(y, base + tx) : 0;
      tile.b[ty][tx] = x < columns && base + ty < depth ? b(base + ty, x) : 0;
      t.sync();
      for (int k = 0; k < Width; ++k) total += tile.a[ty][k] * tile.b[k][tx];
      t.sync();
    }
    if (y < rows && x < columns) c(y, x) = total;
  });
  const par::dim blocks{(out.extent(1) + Width - 1) / Width, (out.extent(0) + Width - 1) / Width};
  product[{blocks, {Width, Width}}](left, right, out);
}
