// The arithmetic of launch shapes, at sizes that no test could run.
#include <random>

#include "loops/shape.hpp"
#include "support/support.hpp"

namespace shapes {

using namespace par::detail;

TEST_CASE("a divider is exact below 2^31") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint32_t divisor = (random() >> (1 + trial % 31)) | 1U << trial % 2,
                        multiple = INT32_MAX / divisor * divisor;
    for (const std::uint32_t value : {0U, divisor - 1, divisor, multiple - 1, multiple, 0U + INT32_MAX}) {
      REQUIRE(divider::by(divisor).divide(value) == value / divisor);
    }
  }
}

TEST_CASE("every shape covers a huge space within the limits of a grid") {
  using par::ndrange;
  const index_space spaces[] = {erase_rank(ndrange(par::range(-3, 5LL << 32))), erase_rank(ndrange(1LL << 33, 2)),
                                erase_rank(ndrange(3, 1LL << 33)), erase_rank(ndrange(5000000, 3, 1000)),
                                erase_rank(ndrange(70000, 70000, 1, 2))};
  for (const index_space& space : spaces) {
    for (int number = 0; number < loop_kernel_count; ++number) {
      const loop_kernel kernel = loop_kernels[number];
      if (space.rank < kernel.lowest_rank || space.rank > kernel.highest_rank) continue;
      par::index_t covered = 0;
      bool within_limits = true;
      gpu::for_each_box({.kernel = number}, space, [&](const gpu_box& box, const gpu::launch_geometry& geometry) {
        const auto [grid, block] = std::pair(geometry.grid, geometry.block);
        const double slots =
            1.0 * grid.x * grid.y * grid.z * block.x * block.y * block.z * kernel.rows * kernel.columns;
        within_limits &= grid.y <= 65535 && grid.z <= 65535 && 1.0 * grid.x * block.x < 0x1p32 && block.z <= 64 &&
                         block.x * block.y * block.z <= largest_loop_block && box.total <= INT32_MAX &&
                         slots >= box.total;
        covered += box.total;
      });
      CAPTURE(kernel.name, space.rank);
      CHECK(within_limits);
      CHECK(covered == space.size());
    }
  }
}

}  // namespace shapes
