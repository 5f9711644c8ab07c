// The stage of `accumulate`. It privatises the table: each CPU thread or GPU block adds into a copy of its own, and
// the copies are merged at the end, so that few additions meet in the table itself. Where a copy does not fit a block's
// shared memory, the block keeps only the first bins that it meets. Those are likely to include every frequent one.
#pragma once

#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/counters/shared_bin.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace par::detail {

/// `Accumulator` has the members `totals()`, a view of `Total`, and `memory_`.
template <class Accumulator, class T, class Total>
class table_stage : public basic_stage {
  using bin_type = shared_bin<T>;
  /// A block has several copies of a small table. With one for each lane, no two lanes meet in a bank.
  static constexpr std::size_t most_copies = 32;
  /// A slot keeps one bin of a large table, and its key.
  static constexpr unsigned slot_bytes = sizeof(bin_type) + sizeof(unsigned), no_key = UINT32_MAX;

 public:
  static stage_request request(Accumulator& of) {
    stage_request wanted{&of.memory_};
    wanted.shared_bytes_each = 64;
    if (!of.totals().is_contiguous()) return wanted;
    wanted.items = of.size();
    wanted.host_bytes = static_cast<std::size_t>(of.size()) * sizeof(Total);
    wanted.least_shared_bytes = static_cast<std::size_t>(of.size()) * sizeof(bin_type);
    wanted.most_shared_bytes = most_copies * wanted.least_shared_bytes;
    if (of.size() < no_key) wanted.fallback_shared_bytes_each = 4 * slot_bytes;
    wanted.close_on_host = merge;
    wanted.argument = &of;
    return wanted;
  }

  /// Adds to the bin `target`, which is number `key` in row-major order.
  PAR_FN PAR_DETAIL_INLINE static void add_to(const Accumulator& of, Total& target, index_t key, T value) {
#if PAR_DETAIL_DEVICE_PASS
    static_cast<table_stage*>(of.memory_.start)->take({&target, static_cast<unsigned>(key)}, as_bin(value));
#else
    if (of.memory_.start == nullptr) return static_cast<void>(par::atomic_add(target, static_cast<Total>(value)));
    Total& own = reinterpret_cast<Total*>(of.memory_.host_buffer())[key];
    own = add{}(own, static_cast<Total>(value));
#endif
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void open(Accumulator& own, unsigned /*owner*/) {
    own.memory_.start = this;
    table_ = reinterpret_cast<Total*>(reference_of(own.totals()).data);
    run_bin_ = {table_, 0};
    copies_ = shared_at<bin_type>(own.memory_.shared_offset);
    const unsigned room = own.memory_.shared_bytes / sizeof(bin_type);
    bins_ = in_wide_kernel() || own.size() <= room ? static_cast<unsigned>(own.size()) : 0;
    const unsigned fitting = bins_ > 0 ? room / bins_ : 1;
    count_ = 1U << (31 - __clz(static_cast<int>(fitting)));
    // `opaque` keeps these in registers. Otherwise the compiler works them out again for each addition.
    own_copy_ = opaque(own.memory_.shared_offset + (thread_in_block() & (count_ - 1)) * unsigned{sizeof(bin_type)});
    bin_stride_ = opaque(bins_ > 0 ? count_ * unsigned{sizeof(bin_type)} : 0);
    for (unsigned k = thread_in_block(); k < bins_ * count_; k += threads_in_block()) copies_[k] = {};

    const unsigned most_slots = in_wide_kernel() || bins_ > 0 ? 0 : own.memory_.shared_bytes / slot_bytes;
    slots_ = most_slots > 0 ? 1U << (31 - __clz(static_cast<int>(most_slots))) : 0;
    for (unsigned k = thread_in_block(); k < slots_; k += threads_in_block()) copies_[k] = {}, keys()[k] = no_key;
  }

  __device__ PAR_DETAIL_INLINE static void notify(const Accumulator& own, stage_event event) {
    if (event != stage_event::run_begins)
      static_cast<table_stage*>(own.memory_.start)->is_muted_ = event == stage_event::muted;
  }

  __device__ PAR_DETAIL_INLINE void close(const gpu_box& /*box*/) {
    if constexpr (real<Total>) send_run();
    __syncthreads();
    for (unsigned bin = thread_in_block(); bin < bins_; bin += threads_in_block()) {
      bin_type total{};
      // Each thread starts at another copy, and so in another bank.
      for (unsigned k = 0; k < count_; ++k) total += copies_[bin * count_ + ((bin + k) & (count_ - 1))];
      if (!is_zero(total)) add_in_table(table_[bin], total);
    }
    for (unsigned slot = thread_in_block(); slot < slots_; slot += threads_in_block()) {
      if (keys()[slot] != no_key) add_in_table(table_[keys()[slot]], copies_[slot]);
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

  __device__ PAR_DETAIL_INLINE void take(bin_name bin, bin_type value) {
    if (is_muted_) return;
    if constexpr (real<Total>) {
      // Shared memory adds such bins in a slow retry loop, so a run of additions to one bin adds up in registers first.
      if (bin.in_table != run_bin_.in_table) send_run();
      run_bin_ = bin;
      run_total_ += value;
    } else {
      send(bin, value);
    }
  }

  __device__ PAR_DETAIL_INLINE void send_run() {
    if (!is_zero(run_total_)) send(run_bin_, run_total_);
    run_total_ = {};
  }

  __device__ PAR_DETAIL_INLINE void send(bin_name name, bin_type value) const {
    if (in_wide_kernel() || bin_stride_ != 0)
      return add_in_shared(shared_at<bin_type>(name.key * bin_stride_ + own_copy_), value);
    if (slots_ > 0) {
      const unsigned slot = __umulhi(name.key * 2654435761U, slots_);
      unsigned holder = *static_cast<volatile unsigned*>(keys() + slot);
      if (holder == no_key) holder = atomicCAS(keys() + slot, no_key, name.key);
      if (holder == no_key || holder == name.key) return add_in_shared(copies_ + slot, value);
    }
    add_in_table(*name.in_table, value);
  }

  __device__ PAR_DETAIL_INLINE unsigned* keys() const { return reinterpret_cast<unsigned*>(copies_ + slots_); }

  Total* table_;
  /// The block has `count_` copies of `bins_` bins, interleaved so that those of one bin are neighbours. If none
  /// fits, `bins_` and `bin_stride_` are 0, and the memory has `slots_` bins and then their keys.
  bin_type* copies_;
  unsigned count_, bins_, slots_;
  /// The offset of this thread's copy of the first bin, and the bytes from there to its next.
  std::uint32_t own_copy_, bin_stride_;
  bin_name run_bin_;
  bin_type run_total_{};
  bool is_muted_ = false;
#endif
};

}  // namespace par::detail
