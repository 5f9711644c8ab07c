// A product on the CPU. Columns of the second table are packed into a panel that stays in the first cache, and a tile
// of totals stays in vector registers while it passes.
#pragma once

#include <par/config.hpp>
#include <par/detail/host/vectors.hpp>
#include <par/detail/products/product.hpp>

#include <cstddef>
#include <cstring>
#include <utility>

// nvcc does not know g++'s pragma, but passes it on.
#if defined(__NVCC__)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675
#endif

namespace par::detail {

template <class Body>
class host_product {
  using T = typename Body::total_type;
  using A = typename Body::left_type;
  using B = typename Body::right_type;

  /// A tile takes 12 of AVX2's 16 registers.
  static constexpr int rows = 6, columns = sizeof(T) <= 16 ? 64 / sizeof(T) : 1;
  static constexpr int panel_depth = sizeof(B) * columns <= 16384 ? 16384 / (sizeof(B) * columns) : 1;

 public:
  PAR_DETAIL_PASSES_ON static void run(const Body& body, const product_part& part) {
    if (part.columns * 4 < columns) {
      for (index_t y = 0; y < part.rows; ++y) {
        for (index_t x = 0; x < part.columns; ++x) body(part.layer, part.y + y, part.x + x);
      }
      return;
    }
    const index_t z = part.layer % body.shape.batch, first = body.shape.first_of(part.layer),
                  depth = body.shape.depth_of(part.layer);
    alignas(64) alignas(B) std::byte panel_bytes[panel_depth * columns * sizeof(B)];
    auto* const panel = reinterpret_cast<B(*)[columns]>(panel_bytes);
    for (index_t done = 0; done < depth; done += panel_depth) {
      const int count = at_most(depth - done, panel_depth);
      for (index_t x = part.x; x < part.x + part.columns; x += columns) {
        const int width = at_most(part.x + part.columns - x, columns);
        pack(panel, &body.b(z, first + done, x), body.b.stride(1), body.b.stride(2), count, width);
        for (index_t y = part.y; y < part.y + part.rows; y += rows) {
          run_tile(body, &body.a(z, y, first + done), panel, &body.out(part.layer, y, x),
                   {at_most(part.y + part.rows - y, rows), width, count, done == 0});
        }
      }
    }
  }

 private:
  struct tile_size {
    int height, width, depth;
    bool is_first;
  };

  PAR_DETAIL_INLINE static int at_most(index_t value, int limit) {
    return value < limit ? static_cast<int>(value) : limit;
  }

  /// Past the table's edge, a tile repeats the last column or row, so that the term sees only real elements.
  PAR_DETAIL_INLINE static void pack(B (*panel)[columns], const B* from, index_t down, index_t across, int count,
                                     int width) {
    for (int k = 0; k < count; ++k, from += down) {
      if (across == 1 && width == columns) {
        std::memcpy(static_cast<void*>(panel[k]), from, sizeof panel[k]);
      } else {
        for (int x = 0; x < columns; ++x)
          std::memcpy(static_cast<void*>(&panel[k][x]), from + at_most(x, width - 1) * across, sizeof(B));
      }
    }
  }

  PAR_DETAIL_PASSES_ON static void run_tile(const Body& body, const A* a, const B (*panel)[columns], T* out,
                                            tile_size size) {
    const index_t down = body.out.stride(1), across = body.out.stride(2), along = body.a.stride(2);
    const bool is_whole = across == 1 && size.width == columns,
               starts_with_term = size.is_first && !body.starts_with_identity;
    const A* lefts[rows];
    alignas(64) alignas(T) std::byte total_bytes[rows * columns * sizeof(T)];
    auto* const totals = reinterpret_cast<T(*)[columns]>(total_bytes);
    for (int y = 0; y < rows; ++y) {
      const index_t row = at_most(y, size.height - 1);
      lefts[y] = a + row * body.a.stride(1);
      if (starts_with_term) {
        for (int x = 0; x < columns; ++x) totals[y][x] = body.start(*lefts[y], panel[0][x]);
      } else if (size.is_first) {
        for (int x = 0; x < columns; ++x) totals[y][x] = body.identity;
      } else if (is_whole) {
        std::memcpy(static_cast<void*>(totals[y]), out + row * down, sizeof totals[y]);
      } else {
        for (int x = 0; x < columns; ++x) totals[y][x] = out[row * down + at_most(x, size.width - 1) * across];
      }
    }
    for (index_t k = starts_with_term ? 1 : 0; k < size.depth; ++k) {
      [&]<int... Rows>(std::integer_sequence<int, Rows...>) PAR_DETAIL_FLATTEN {
        (step_row(body, totals[Rows], lefts[Rows][k * along], panel[k]), ...);
      }(std::make_integer_sequence<int, rows>{});
    }
    for (int y = 0; y < size.height; ++y) {
      if (is_whole) std::memcpy(static_cast<void*>(out + y * down), totals[y], sizeof totals[y]);
      for (int x = 0; x < size.width && !is_whole; ++x) out[y * down + x * across] = totals[y][x];
    }
  }

  PAR_DETAIL_PASSES_ON static void step_row(const Body& body, T* totals, const A left, const B* rights) {
    // g++ does not vectorise the loop once it has unrolled it.
#if defined(__GNUC__) && !defined(__clang__) && !PAR_DETAIL_DEVICE_PASS
#pragma GCC unroll 2
#endif
    for (int x = 0; x < columns; ++x) totals[x] = body.step(totals[x], left, rights[x]);
  }
};

}  // namespace par::detail

#if defined(__NVCC__)
#pragma nv_diagnostic pop
#endif
