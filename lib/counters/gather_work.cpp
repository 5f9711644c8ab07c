// The work of a loop with accumulators or appenders, on each back end.
#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/planned_work.hpp"
#include "host/parallel.hpp"
#include "launch/launch.hpp"
#include "launch/site.hpp"
#include "loops/shape.hpp"
#include "sim/context.hpp"

#include <par/detail/counters/gather_loop.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace par::detail {
namespace {

/// An atomic costs a host thread as much as zeroing and merging this many bins.
constexpr index_t bins_for_each_atomic = 4;
constexpr std::size_t most_private_bytes = std::size_t{64} << 20;
/// With the rest of its shared memory, a block stays below what it may have without asking.
constexpr unsigned most_shared_table_bytes = 40 << 10;

std::size_t table_bytes(const table_facts& table) { return static_cast<std::size_t>(table.bins) * table.element_size; }

/// A plan's `width` is the shared memory of each accumulator.
class gather_work final : public gpu::planned_work {
 public:
  gather_work(const task& body, const gather_code& code, const index_space& indices)
      : planned_work(body, indices), code_(&code), tables_(code.arguments) {
    code.describe(body.closure, tables_.data());
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<gather_work>(*this); }

  bool check(const signature& body, backend& /*on*/) const override {
    check_indices(space, body, what.where);
    return true;
  }

  division divide(const backend& /*on*/) const override { return division::by_rows(space); }
  std::unique_ptr<work> piece(index_t begin, index_t end) const override {
    return std::make_unique<gather_work>(what, *code_, rows_between(begin, end));
  }

  void run_on_host(const void* closure) const override {
    const auto lanes = static_cast<std::size_t>(host::thread_count());
    std::vector<aligned_room> rooms(lanes * tables_.size());
    std::vector<void*> copies(rooms.size());
    host::run_chunks(state_of(what).host_nanoseconds_each, size, [&](index_t begin, index_t end) {
      const std::size_t own = host::running_lane() * tables_.size();
      for (std::size_t k = 0; k < tables_.size(); ++k) {
        if (copies[own + k] != nullptr || !is_worth_copying(tables_[k])) continue;
        rooms[own + k] = aligned_room(tables_[k].bins, tables_[k].element_size);
        copies[own + k] = std::memset(rooms[own + k].at(0), 0, table_bytes(tables_[k]));
      }
      run_located(space, begin, end, what.where,
                  [&](index_t& failed) { code_->run_positions(closure, &copies[own], space, begin, end, failed); });
    });
    for (std::size_t k = 0; k < tables_.size(); ++k) {
      std::vector<void*> used;
      for (std::size_t at = k; at < copies.size(); at += tables_.size()) {
        if (copies[at] != nullptr) used.push_back(copies[at]);
      }
      if (used.empty()) continue;
      const auto merge = [&](index_t begin, index_t end) {
        tables_[k].merge(closure, used.data(), static_cast<int>(used.size()), begin, end);
      };
      std::atomic<float> pace = 2 + static_cast<float>(used.size()) / 4;
      host::run_chunks(pace, tables_[k].bins, merge);
    }
  }

  void simulate(const void* closure, sim::context& checks) const override {
    checks.for_each_index(space, [&](index_t /*position*/, const index_t* index) { code_->run_index(closure, index); });
  }

 private:
  bool is_worth_copying(const table_facts& table) const {
    return table.bins > 0 && table.is_packed && table_bytes(table) <= most_private_bytes &&
           table.bins / bins_for_each_atomic <= size / host::thread_count();
  }

  unsigned accumulators() const {
    return static_cast<unsigned>(std::ranges::count_if(tables_, &table_facts::element_size));
  }
  std::size_t largest_table_within(std::size_t bytes) const {
    std::size_t most = 0;
    for (const table_facts& table : tables_)
      most = table_bytes(table) <= bytes ? std::max(most, table_bytes(table)) : most;
    return most;
  }

  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return load_each(on, code_->kernels); }

  std::optional<gpu::plan> only_plan(gpu::attempt& /*launch*/) const override {
    if (std::ranges::all_of(tables_, &table_facts::is_packed)) return {};
    return gpu::plan{.kernel = direct_gather};
  }

  unsigned variant(gpu::attempt& /*launch*/) const override {
    return static_cast<unsigned>(2 * std::bit_width(largest_table_within(SIZE_MAX))) + (starts_at_zero() ? 1 : 0);
  }
  bool starts_at_zero() const {
    return space.axes[0].first() == 0 && space.axes[0].step() == 1 && size < INT32_MAX / 2;
  }

  std::vector<gpu::plan> candidates(gpu::attempt& launch) const override {
    const auto each =
        static_cast<unsigned>(std::clamp<index_t>(size / launch.on.device.resident_threads(), 1, gathered_indices));
    const std::size_t room = most_shared_table_bytes / std::max(accumulators(), 1U) / 16 * 16;
    const std::size_t table = largest_table_within(room);
    const bool can_be_wide = each == gathered_indices && starts_at_zero() && launch.is_usable(wide_gather) &&
                             launch.shown() == proof::regular;
    std::vector<gpu::plan> plans;
    for (const int kernel : {can_be_wide ? wide_gather : plain_gather, plain_gather}) {
      // More copies collide less, and leave room for fewer blocks.
      for (const std::size_t bytes : {room * 2 / 5, room}) {
        const std::size_t wanted = std::clamp(bytes, table, table * most_table_copies);
        const gpu::plan form{
            .kernel = kernel, .width = static_cast<unsigned>((wanted + 15) / 16 * 16), .per_thread = each};
        if (std::ranges::find(plans, form) == plans.end()) plans.push_back(form);
      }
    }
    // With few indices for each bin, or with heavy ones, it can be the fastest.
    if (table == 0 || size < 64 * static_cast<index_t>(table)) plans.push_back({.kernel = direct_gather});
    return plans;
  }

  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override {
    gpu::for_each_box({.per_thread = chosen.per_thread}, space, [&](gpu_box&& box, gpu::launch_geometry&& geometry) {
      if (chosen.kernel == direct_gather) return launch.start(chosen.kernel, geometry, box);
      const gather_plan plan{chosen.width};
      geometry.shared_bytes = chosen.width * accumulators();
      const index_t resident = launch.resident_blocks(chosen.kernel, largest_loop_block, geometry.shared_bytes);
      // Each block merges its copies once, so blocks with copies stay for many rounds.
      if (geometry.shared_bytes > 0)
        geometry.grid.x = static_cast<unsigned>(std::min<index_t>(geometry.grid.x, resident));
      launch.start(chosen.kernel, geometry, box, chosen.kernel == wide_gather ? proof::regular : proof::none, {&plan});
    });
  }

  std::string name_of(const gpu::plan& chosen, gpu::device& /*on*/) const override {
    if (chosen.kernel == direct_gather) return "atomics";
    return text(chosen.kernel == wide_gather ? "wide " : "", "gathering",
                chosen.width > 0 ? text('/', bytes_text(chosen.width)) : "");
  }

  const gather_code* code_;
  std::vector<table_facts> tables_;
};

}  // namespace

void launch_gathering(const task& what, const gather_code& code, const index_space& space) {
  const gather_work job(what, code, space);
  if (job.size > 0) submit(job);
}

}  // namespace par::detail
