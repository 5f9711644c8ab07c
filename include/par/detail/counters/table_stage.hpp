// The stage of `accumulate`. It privatises the table: each CPU thread or GPU block adds into a copy of its own, and
// the copies are merged at the end, so that few additions meet in the table itself.
#pragma once

#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace par::detail {

/// `Accumulator` has the members `totals()`, a view of `Total`, and `memory_`.
template <class Accumulator, class Total>
class table_stage : public basic_stage {
  /// A bin in shared memory, where atomics work on whole words.
  using shared_bin =
      std::conditional_t<real<Total>, double, std::conditional_t<sizeof(Total) == 8, unsigned long long, unsigned>>;
  /// A block has several copies of a small table. With one for each lane, no two lanes meet in a bank.
  static constexpr std::size_t most_copies = 32;

 public:
  static stage_request request(Accumulator& of) {
    stage_request wanted{&of.memory_};
    wanted.shared_bytes_each = 64;
    if (!of.totals().is_contiguous()) return wanted;
    wanted.items = of.size();
    wanted.host_bytes = static_cast<std::size_t>(of.size()) * sizeof(Total);
    wanted.least_shared_bytes = static_cast<std::size_t>(of.size()) * sizeof(shared_bin);
    wanted.most_shared_bytes = most_copies * wanted.least_shared_bytes;
    wanted.close_on_host = merge;
    wanted.argument = &of;
    return wanted;
  }

  /// Adds to the bin `target`, which is number `key` in row-major order.
  PAR_FN PAR_DETAIL_INLINE static void add_to(const Accumulator& of, Total& target, index_t key, Total value) {
    if (of.memory_.start == nullptr) return static_cast<void>(par::atomic_add(target, value));
#if PAR_DETAIL_DEVICE_PASS
    static_cast<table_stage*>(of.memory_.start)->take({&target, static_cast<unsigned>(key)}, value);
#else
    Total& own = reinterpret_cast<Total*>(of.memory_.host_buffer())[key];
    own = add{}(own, value);
#endif
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void open(Accumulator& own, unsigned /*owner*/) {
    own.memory_.start = this;
    table_ = reinterpret_cast<Total*>(reference_of(own.totals()).data);
    run_bin_ = {table_, 0};
    copies_ = shared_at<shared_bin>(own.memory_.shared_offset);
    bins_ = own.memory_.shared_bytes > 0 ? static_cast<unsigned>(own.size()) : 0;
    const unsigned fitting = bins_ > 0 ? own.memory_.shared_bytes / sizeof(shared_bin) / bins_ : 1;
    count_ = 1U << (31 - __clz(static_cast<int>(fitting)));
    // `opaque` keeps these in registers. Otherwise the compiler works them out again for each addition.
    own_copy_ = opaque(own.memory_.shared_offset + (thread_in_block() & (count_ - 1)) * unsigned{sizeof(shared_bin)});
    bin_stride_ = opaque(bins_ > 0 ? count_ * unsigned{sizeof(shared_bin)} : 0);
    for (unsigned k = thread_in_block(); k < bins_ * count_; k += threads_in_block()) copies_[k] = 0;
  }

  __device__ PAR_DETAIL_INLINE static void notify(const Accumulator& own, stage_event event) {
    if (event != stage_event::run_begins)
      static_cast<table_stage*>(own.memory_.start)->is_muted_ = event == stage_event::muted;
  }

  __device__ PAR_DETAIL_INLINE void close(const gpu_box& /*box*/) {
    if constexpr (real<Total>) send_run();
    __syncthreads();
    for (unsigned bin = thread_in_block(); bin < bins_; bin += threads_in_block()) {
      shared_bin total = 0;
      // Each thread starts at another copy, and so in another bank.
      for (unsigned k = 0; k < count_; ++k) total += copies_[bin * count_ + ((bin + k) & (count_ - 1))];
      if (total != 0) add_to_table(table_[bin], static_cast<Total>(total));
    }
  }
#endif

 private:
  static void merge(const void* argument, std::byte* const* buffers, int count, index_t begin, index_t end) {
    Total* __restrict const totals = reinterpret_cast<Total*>(buffers[0]);
    for (int copy = 1; copy < count; ++copy) {
      const Total* __restrict const more = reinterpret_cast<const Total*>(buffers[copy]);
      for (index_t k = begin; k < end; ++k) totals[k] = add{}(totals[k], more[k]);
    }
    // The loop may be inside another, whose other indices add to the table too.
    Total* const table = static_cast<const Accumulator*>(argument)->totals().data();
    for (index_t k = begin; k < end; ++k) {
      if (totals[k] != Total{}) par::atomic_add(table[k], totals[k]);
    }
  }

#if PAR_DETAIL_GPU_COMPILER
  struct bin_name {
    Total* in_table;
    unsigned key;
  };

  __device__ PAR_DETAIL_INLINE void take(bin_name bin, Total value) {
    if (is_muted_) return;
    if constexpr (real<Total>) {
      // Shared memory adds doubles in a slow retry loop, so a run of additions to one bin adds up in registers first.
      if (bin.in_table != run_bin_.in_table) send_run();
      run_bin_ = bin;
      run_total_ += value;
    } else {
      send(bin, value);
    }
  }

  __device__ PAR_DETAIL_INLINE void send_run() {
    if (run_total_ != 0) send(run_bin_, run_total_);
    run_total_ = 0;
  }

  __device__ PAR_DETAIL_INLINE void send(bin_name name, Total value) const {
    if (!in_wide_kernel() && bin_stride_ == 0) return add_to_table(*name.in_table, value);
    auto* const bin = shared_at<shared_bin>(name.key * bin_stride_ + own_copy_);
    const auto term = static_cast<shared_bin>(value);
    if constexpr (std::is_same_v<shared_bin, unsigned long long>) {
      // One atomic of 64 bits would be a retry loop too. The upper word is rarely needed.
      auto* const words = reinterpret_cast<unsigned*>(bin);
      const auto upper = static_cast<unsigned>((term + atomicAdd(words, static_cast<unsigned>(term))) >> 32);
      if (upper != 0) atomicAdd(words + 1, upper);
    } else {
      atomicAdd(bin, term);
    }
  }

  /// par::atomic_add would act once for a whole team.
  __device__ PAR_DETAIL_INLINE static void add_to_table(Total& bin, Total value) { take_step<add>(bin, value); }

  Total* table_;
  /// The block has `count_` copies of `bins_` bins, interleaved so that those of one bin are neighbours. Without
  /// shared memory, `bins_` and `bin_stride_` are 0.
  shared_bin* copies_;
  unsigned count_, bins_;
  /// The offset of this thread's copy of the first bin, and the bytes from there to its next.
  std::uint32_t own_copy_, bin_stride_;
  bin_name run_bin_;
  Total run_total_{};
  bool is_muted_ = false;
#endif
};

}  // namespace par::detail
