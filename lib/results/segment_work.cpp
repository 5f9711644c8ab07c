// The work of a loop or a reduction over segments, on each back end.
#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/planned_work.hpp"
#include "gpu/workspace.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "loops/shape.hpp"
#include "sim/context.hpp"

#include <par/detail/reductions/group_tree.hpp>
#include <par/detail/results/segment_loop.hpp>

#include <bit>

namespace par::detail {
namespace {

constexpr index_t warps_in_block = largest_loop_block / reduction_lanes;

struct segment_tuning {
  int kernel = plain_segments;
  /// A power of two. Each warp takes one.
  unsigned chunks = 0;
};

/// Its space is the segments.
class segment_work final : public gpu::planned_work<segment_tuning> {
 public:
  segment_work(const task& body, const segment_code& code, index_t segments)
      : planned_work(body, {1, {range(segments)}}, code.kernels), code_(&code) {
    traits = {.cuts = work_traits::cutting::by_rows, .has_inner_loops = true, .least_gpu_threads = largest_loop_block};
    traits.has_segments = true;
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<segment_work>(*this); }

  void run_on_host(const void* closure) const override {
    const range& segments = space.axes[0];
    std::atomic<float> checking = 1;
    host::run_chunks(checking, size, [&](index_t first, index_t last) {
      run_located(space, first, last, what.where,
                  [&](index_t& failed) { code_->check(closure, segments, first, last, failed); });
    });
    const item_range all = code_->items(closure, segments);
    if (all.runs() == 0) return;
    const index_space items{1, {range(all.end)}};
    const host::timed_parts parts(state_of(what).host_nanoseconds_each, all.runs());
    const aligned_room nodes(parts.count, code_->node_size);
    parts.run([&](index_t first, index_t last) {
      run_located(items, all.begin, all.end, what.where, [&](index_t& failed) {
        for (index_t node = first; node < last; ++node) {
          const index_t start = node * parts.length;
          code_->run_runs(closure, segments, start, std::min(parts.length, all.runs() - start), failed, nodes.at(node));
        }
      });
    });
    os::call_with_escape([&] { code_->finish(closure, segments, nodes.at(0), parts.count); });
  }

  void simulate(const void* closure, sim::context& checks) const override {
    const range& segments = space.axes[0];
    item_range all{};
    checks.for_each_index(space, [&](index_t position, const index_t* /*index*/) {
      index_t failed = 0;
      code_->check(closure, segments, position, position + 1, failed);
      if (position == 0) all = code_->items(closure, segments);
    });
    const aligned_room values(all.end - all.begin, std::max<std::size_t>(code_->value_size, 1));
    index_t left = all.end - all.begin;
    checks.for_each_index({1, {range(all.begin, all.end)}}, [&](index_t position, const index_t* item) {
      checks.checks.result = {values.at(position), code_->value_size};
      code_->run_item(closure, segments, *item, checks.running_row, values.at(position));
      // A GPU stores some results while other items still run, so this races with any that uses the output.
      if (--left == 0 && code_->value_size > 0) code_->finish_values(closure, segments, values.at(0));
    });
  }

 private:
  std::optional<segment_tuning> only_plan(gpu::attempt& /*launch*/) const override { return {}; }
  /// Only the device knows the items. There are likely to be as many as the largest array has elements.
  unsigned variant(gpu::attempt& launch) const override {
    return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(launch.largest_array())));
  }

  std::vector<segment_tuning> candidates(gpu::attempt& launch) const override {
    const index_t resident = power_of_two_over(launch.on.device.resident_threads() / reduction_lanes);
    const index_t passes = power_of_two_over(launch.largest_array() / (index_t{reduction_lanes} * segment_run));
    const index_t fewest = resident / 16, most = std::min<index_t>(2 * resident, 1 << 15);
    // Starting and ending a chunk costs as much as several passes, which matters once the device is full.
    const index_t guess = std::clamp(std::max(passes / 8, std::min(passes, resident / 4)), fewest, most);
    const bool can_be_wide = launch.kernels[wide_segments].function != nullptr && launch.shown() == proof::regular;
    const int kernel = can_be_wide ? wide_segments : plain_segments;
    std::vector<segment_tuning> plans;
    for (const index_t chunks : {guess, guess / 2, guess / 8, 2 * guess, 8 * guess}) {
      if (chunks < fewest || chunks > most) continue;
      plans.push_back({.kernel = kernel, .chunks = static_cast<unsigned>(chunks)});
      if (can_be_wide) plans.push_back({.kernel = plain_segments, .chunks = static_cast<unsigned>(chunks)});
    }
    return plans;
  }

  void follow(const segment_tuning& chosen, gpu::attempt& launch) const override {
    const index_t chunks = std::max<index_t>(chosen.chunks, 64), blocks = chunks / warps_in_block;
    const std::size_t start_bytes = static_cast<std::size_t>(chunks) * sizeof(int);
    std::byte* const zeros = launch.reserve(start_bytes + static_cast<std::size_t>(blocks) * code_->node_size);
    std::byte* const room = zeros + gpu::workspace::zeroed_bytes;
    const segment_plan plan{static_cast<std::uint32_t>(chunks), 0, reinterpret_cast<unsigned*>(zeros),
                            reinterpret_cast<int*>(room), room + start_bytes};
    gpu_box box = gpu::box_for({}, space);
    const auto start = [&](int kernel, index_t grid, unsigned threads) {
      const bool is_wide = kernel == wide_segments;
      gpu::launch_geometry geometry{{static_cast<unsigned>(grid)}, {threads}, 0, !is_wide};
      if (kernel == chosen.kernel) launch.fit_stages(kernel, geometry, box);
      launch.start(kernel, geometry, box, is_wide ? proof::regular : proof::none, {&plan});
    };
    start(checked_offsets, parts_in(std::max(chunks, size / 4), largest_loop_block), largest_loop_block);
    start(chosen.kernel, blocks, largest_loop_block);
    start(joined_segments, 1, code_->value_size > 0 ? largest_group : reduction_lanes);
  }

  std::string name_of(const segment_tuning& chosen, gpu::device& /*on*/) const override {
    return text(chosen.kernel == wide_segments ? "wide " : "", "segments/", chosen.chunks);
  }

  const segment_code* code_;
};

}  // namespace

void launch_segments(const task& what, const segment_code& code, index_t segments) {
  if (segments > 0) submit(segment_work(what, code, segments));
}

index_t segments_between(index_t offsets) {
  if (offsets >= 1 && offsets <= INT32_MAX) return offsets - 1;
  throw error(text("par: segments take one offset more than there are segments, and ", INT32_MAX,
                   " at most, but there are ", offsets));
}

}  // namespace par::detail
