// The work of a loop or a reduction over segments, on each back end.
#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/planned_work.hpp"
#include "gpu/workspace.hpp"
#include "host/parallel.hpp"
#include "launch/launch.hpp"
#include "launch/site.hpp"
#include "loops/shape.hpp"
#include "sim/context.hpp"

#include <par/detail/reductions/group_tree.hpp>
#include <par/detail/results/segment_loop.hpp>

#include <bit>

namespace par::detail {
namespace {

constexpr index_t warps_in_block = largest_loop_block / reduction_lanes;

/// Its space is the segments. A plan's `width` is the chunks, which is a power of two.
class segment_work final : public gpu::planned_work {
 public:
  segment_work(const task& body, const segment_code& code, index_t segments)
      : planned_work(body, {1, {range(segments)}}), code_(&code) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<segment_work>(*this); }

  bool check(const signature& body, backend& /*on*/) const override {
    check_indices(space, body, what.where);
    return true;
  }

  void run_on_host(const void* closure) const override {
    std::atomic<float> checking = 1;
    host::run_chunks(checking, size, [&](index_t begin, index_t end) {
      run_located(space, begin, end, what.where, [&](index_t& failed) { code_->check(closure, begin, end, failed); });
    });
    const item_range all = code_->items(closure);
    if (all.runs() == 0) return;
    const index_space items{1, {range(all.end)}};
    std::atomic<float>& each = state_of(what).host_nanoseconds_each;
    constexpr float chunk_nanoseconds = 3000;
    const auto timed = static_cast<index_t>(each > 0 ? std::min(chunk_nanoseconds / each, 1e9F) : 1);
    const index_t length = power_of_two_within(std::max(all.runs() / (index_t{64} * host::thread_count()), timed));
    const index_t count = parts_in(all.runs(), length);
    const aligned_room nodes(count, code_->node_size);
    const auto runs_in_node = static_cast<float>(std::min(length, all.runs()));
    std::atomic<float> pace = each * runs_in_node;
    host::run_chunks(pace, count, [&](index_t begin, index_t end) {
      run_located(items, all.begin, all.end, what.where, [&](index_t& failed) {
        for (index_t node = begin; node < end; ++node) {
          code_->run_runs(closure, node * length, std::min(length, all.runs() - node * length), failed, nodes.at(node));
        }
      });
    });
    each = pace / runs_in_node;
    os::call_with_escape([&] { code_->finish(closure, nodes.at(0), count); });
  }

  void simulate(const void* closure, sim::context& checks) const override {
    item_range all{};
    checks.for_each_index(space, [&](index_t segment, const index_t* /*index*/) {
      index_t failed = 0;
      code_->check(closure, segment, segment + 1, failed);
      if (segment == 0) all = code_->items(closure);
    });
    const aligned_room values(all.end - all.begin, std::max<std::size_t>(code_->value_size, 1));
    index_t left = all.end - all.begin;
    checks.for_each_index({1, {range(all.begin, all.end)}}, [&](index_t position, const index_t* item) {
      checks.checks.result = {values.at(position), code_->value_size};
      code_->run_item(closure, *item, values.at(position));
      // A GPU stores some results while other items still run, so this races with any that uses the output.
      if (--left == 0 && code_->value_size > 0) code_->finish_values(closure, values.at(0));
    });
  }

 private:
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return load_each(on, code_->kernels); }

  std::optional<gpu::plan> only_plan(gpu::attempt& /*launch*/) const override { return {}; }
  /// Only the device knows the items. There are likely to be as many as the largest array has elements.
  unsigned variant(gpu::attempt& launch) const override {
    return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(launch.largest_array())));
  }

  std::vector<gpu::plan> candidates(gpu::attempt& launch) const override {
    const index_t resident = power_of_two_over(launch.on.device.resident_threads() / reduction_lanes);
    const index_t passes = power_of_two_over(launch.largest_array() / (index_t{reduction_lanes} * segment_run));
    const index_t fewest = resident / 16, most = std::min<index_t>(2 * resident, 1 << 15);
    // Starting and ending a chunk costs as much as several passes, which matters once the device is full.
    const index_t guess = std::clamp(std::max(passes / 8, std::min(passes, resident / 4)), fewest, most);
    const bool can_be_wide = launch.kernels[wide_segments].function != nullptr && launch.shown() == proof::regular;
    const int kernel = can_be_wide ? wide_segments : plain_segments;
    std::vector<gpu::plan> plans;
    for (const index_t chunks : {guess, guess / 2, guess / 8, 2 * guess, 8 * guess}) {
      if (chunks < fewest || chunks > most) continue;
      plans.push_back({.kernel = kernel, .width = static_cast<unsigned>(chunks)});
      if (can_be_wide) plans.push_back({.kernel = plain_segments, .width = static_cast<unsigned>(chunks)});
    }
    return plans;
  }

  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override {
    const index_t chunks = std::max<index_t>(chosen.width, 64), blocks = chunks / warps_in_block;
    const std::size_t start_bytes = static_cast<std::size_t>(chunks) * sizeof(int);
    std::byte* const zeros = launch.reserve(start_bytes + static_cast<std::size_t>(blocks) * code_->node_size);
    std::byte* const room = zeros + gpu::workspace::zeroed_bytes;
    const segment_plan plan{static_cast<std::uint32_t>(chunks), 0, reinterpret_cast<unsigned*>(zeros),
                            reinterpret_cast<int*>(room), room + start_bytes};
    gpu_box box = gpu::box_for({}, space);
    const auto start = [&](int kernel, index_t grid, unsigned threads) {
      const bool is_wide = kernel == wide_segments;
      launch.start(kernel, {{static_cast<unsigned>(grid)}, {threads}, 0, !is_wide}, box,
                   is_wide ? proof::regular : proof::none, {&plan});
    };
    start(checked_offsets, parts_in(std::max(chunks, size / 4), largest_loop_block), largest_loop_block);
    start(chosen.kernel, blocks, largest_loop_block);
    start(joined_segments, 1, code_->value_size > 0 ? largest_group : reduction_lanes);
  }

  std::string name_of(const gpu::plan& chosen, gpu::device& /*on*/) const override {
    return text(chosen.kernel == wide_segments ? "wide " : "", "segments/", chosen.width);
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
