// The work of a product.
#include "base/assertion.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/planned_work.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "sim/context.hpp"

#include <par/detail/host/vectors.hpp>
#include <par/detail/products/product.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace par::detail {

constinit thread_local int forced_product_kernel = -1;

namespace {

class product_work final : public gpu::planned_work<> {
 public:
  product_work(const task& body, const product_code& code, const product_shape& shape, index_t longest_stride)
      : planned_work(body, {3, {range(shape.layers()), range(shape.height), range(shape.width)}}, code.kernels),
        code_(&code),
        shape_(shape),
        longest_stride_(longest_stride) {
    // The CPU takes about this many terms in the time of a light loop's index.
    constexpr index_t terms_in_index = 16;
    amount = size * parts_in(shape.depth_of(0), terms_in_index);
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<product_work>(*this); }

  void run_on_host(const void* closure) const override {
    // A panel serves all of a part's rows, and those of the first table stay in the second cache for all its columns.
    constexpr index_t rows = 96, columns = 128;
    const index_t down = parts_in(shape_.height, rows), across = parts_in(shape_.width, columns),
                  parts = shape_.layers() * down * across;
    // Its clones are told nothing about overlap, so any product may use them.
    const value_scope widest(mode.vectors, widest_vectors());
    std::atomic<float>& pace = state_of(what).host_nanoseconds_each;
    const float in_part = static_cast<float>(amount) / static_cast<float>(parts);
    std::atomic<float> each = pace * in_part;
    host::run_chunks(each, parts, [&](index_t begin, index_t end) {
      run_located({0, {}}, 0, 1, what.where, [&](index_t& /*failed*/) {
        for (index_t part = begin; part < end; ++part) {
          const index_t y = part / across % down * rows, x = part % across * columns;
          code_->run_part(closure, {part / across / down, y, x, std::min(rows, shape_.height - y),
                                    std::min(columns, shape_.width - x)});
        }
      });
    });
    pace = each / in_part;
  }

  void simulate(const void* closure, sim::context& checks) const override {
    const auto name = [&](index_t position) {
      return "result " + index_text(std::array{position / shape_.width % shape_.height, position % shape_.width});
    };
    checks.for_each_index(space, [&](index_t /*position*/, const index_t* index) { code_->run_index(closure, index); },
                          {name, {}});
  }

 private:
  bool can_run(int kernel, gpu::attempt& launch) const {
    // A thread finds its elements of a tile by offsets of 32 bits.
    return kernel == 0 || (launch.kernels[kernel].function != nullptr && longest_stride_ < INT32_MAX / 256);
  }

  product_plan plan_for(int kernel) const {
    if (kernel == 0) return {};
    const product_tile& tile = product_tiles[kernel - 1];
    return {static_cast<std::uint32_t>(parts_in(shape_.width, tile.columns)),
            static_cast<std::uint32_t>(parts_in(shape_.height, tile.rows)), 0};
  }

  index_t tiles_of(int kernel) const {
    const product_plan plan = plan_for(kernel);
    return kernel == 0 ? parts_in(size, largest_loop_block) : shape_.layers() * plan.across * plan.down;
  }

  /// In no unit: the results of the multiprocessor that gets the most, and what a term costs in that kernel.
  double likely_time(int kernel, gpu::attempt& launch) const {
    constexpr std::array<double, product_kernel_count> term_costs{8, 1, 1.2, 1.8};
    const int results =
        kernel == 0 ? int{largest_loop_block} : product_tiles[kernel - 1].rows * product_tiles[kernel - 1].columns;
    return static_cast<double>(parts_in(tiles_of(kernel), launch.on.device.facts.multiprocessors) * results) *
           term_costs.at(kernel);
  }

  std::optional<gpu::kernel_choice> only_plan(gpu::attempt& launch) const override {
    if (forced_product_kernel < 0) return {};
    return gpu::kernel_choice{can_run(forced_product_kernel, launch) ? forced_product_kernel : 0};
  }

  unsigned variant(gpu::attempt& launch) const override {
    return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(shape_.depth_of(0)))) * 2 +
           (can_run(product_kernel_count - 1, launch) ? 1 : 0);
  }

  std::vector<gpu::kernel_choice> candidates(gpu::attempt& launch) const override {
    std::vector<gpu::kernel_choice> plans;
    for (int kernel = 0; kernel < product_kernel_count; ++kernel) {
      if (can_run(kernel, launch)) plans.push_back({kernel});
    }
    const auto time_of = [&](gpu::kernel_choice each) { return likely_time(each.kernel, launch); };
    std::ranges::sort(plans, {}, time_of);
    std::erase_if(plans,
                  [&, best = time_of(plans.front())](gpu::kernel_choice each) { return time_of(each) > 3 * best; });
    return plans;
  }

  void follow(const gpu::kernel_choice& chosen, gpu::attempt& launch) const override {
    // HIP counts a launch's threads in 32 bits.
    constexpr index_t most_blocks = index_t{1} << 23;
    const auto threads = static_cast<unsigned>(chosen.kernel == 0 ? int{largest_loop_block}
                                                                  : product_tiles[chosen.kernel - 1].threads());
    const index_t tiles = tiles_of(chosen.kernel);
    for (product_plan plan = plan_for(chosen.kernel); plan.first_tile < tiles; plan.first_tile += most_blocks) {
      gpu_box box{};
      launch.start(chosen.kernel, {{static_cast<unsigned>(std::min(most_blocks, tiles - plan.first_tile))}, {threads}},
                   box, proof::none, {&plan});
    }
  }

  std::string name_of(const gpu::kernel_choice& chosen, gpu::device& /*on*/) const override {
    return chosen.kernel == 0 ? "product, plain" : text("product, tiles of ", product_tiles[chosen.kernel - 1].rows);
  }

  const product_code* code_;
  product_shape shape_;
  index_t longest_stride_;
};

}  // namespace

void launch_product(const task& what, const product_code& code, const product_shape& shape, index_t longest_stride) {
  submit(product_work(what, code, shape, longest_stride));
}

}  // namespace par::detail
