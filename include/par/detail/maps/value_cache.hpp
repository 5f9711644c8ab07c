// The stage of `accumulate` for a map. Each CPU thread or GPU block adds up the values of frequent keys by itself, and
// knows a key by the address of its value.
#pragma once

#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/counters/shared_bin.hpp>
#include <par/detail/counters/table_argument.hpp>
#include <par/detail/launch/stage.hpp>

#include <cstdint>

namespace par::detail {

/// `Accumulator` has a member `memory`.
template <class Accumulator, class T>
class value_cache : public basic_stage {
  using bin_type = shared_bin<T>;
  static constexpr unsigned line_bytes = sizeof(unsigned long long) + sizeof(bin_type);

  struct host_line {
    T* target;
    total_of<T> total;

    PAR_FN void flush() const {
      if (target != nullptr) take_step<add>(*target, static_cast<T>(total));
    }
  };
  static constexpr int host_bits = 11;

 public:
  static stage_request request(Accumulator& of) {
    stage_request wanted{&of.memory};
    wanted.host_bytes = sizeof(host_line) << host_bits;
    wanted.least_shared_bytes_each = line_bytes;
    wanted.shared_bytes_each = 4 * line_bytes;
    wanted.close_on_host = [](const void* /*argument*/, std::byte* const* buffers, int count, index_t, index_t) {
      for (int k = 0; k < count; ++k) {
        for (int line = 0; line < 1 << host_bits; ++line) reinterpret_cast<const host_line*>(buffers[k])[line].flush();
      }
    };
    return wanted;
  }

  PAR_FN PAR_DETAIL_INLINE static void add_to(const Accumulator& of, T& target, T value) {
    if (of.memory.start == nullptr) return static_cast<void>(par::atomic_add(target, value));
#if PAR_DETAIL_DEVICE_PASS
    static_cast<value_cache*>(of.memory.start)->take(target, value);
#else
    host_line& line = reinterpret_cast<host_line*>(of.memory.host_buffer())[scattered(&target) >> (32 - host_bits)];
    if (line.target != &target) line.flush(), line = {&target, {}};
    line.total = add{}(line.total, static_cast<total_of<T> >(value));
#endif
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void open(Accumulator& own, unsigned /*owner*/) {
    own.memory.start = this;
    lines_ = own.memory.shared_bytes / line_bytes & ~1U;
    targets_ = shared_at<unsigned long long>(own.memory.shared_offset);
    for (unsigned k = thread_in_block(); k < lines_; k += threads_in_block()) targets_[k] = 0, totals()[k] = {};
  }

  __device__ PAR_DETAIL_INLINE static void notify(const Accumulator& own, stage_event event) {
    if (event != stage_event::run_begins)
      static_cast<value_cache*>(own.memory.start)->is_muted_ = event == stage_event::muted;
  }

  __device__ PAR_DETAIL_INLINE void close(const gpu_box& /*box*/) {
    __syncthreads();
    for (unsigned k = thread_in_block(); k < lines_; k += threads_in_block()) {
      if (targets_[k] != 0) take_step<add>(*reinterpret_cast<T*>(targets_[k]), value_of(totals()[k]));
    }
  }
#endif

 private:
  PAR_FN PAR_DETAIL_INLINE static unsigned scattered(const T* address) {
    return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address) >> 3) * 2654435761U;
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE static T value_of(bin_type total) {
    if constexpr (std::is_same_v<bin_type, float_pair>) {
      return static_cast<T>(total.high);
    } else {
      return static_cast<T>(total);
    }
  }

  __device__ PAR_DETAIL_INLINE bin_type* totals() const { return reinterpret_cast<bin_type*>(targets_ + lines_); }

  /// A key may have either of two lines, and keeps the first that it finds free.
  __device__ PAR_DETAIL_INLINE void take(T& target, T value) const {
    if (is_muted_) return;
    const auto own = reinterpret_cast<unsigned long long>(&target);
    const unsigned first = __umulhi(scattered(&target), lines_);
#pragma unroll
    for (unsigned way = 0; way < 2 && lines_ > 0; ++way) {
      unsigned long long holder = *static_cast<volatile unsigned long long*>(targets_ + (first ^ way));
      if (holder == 0) holder = atomicCAS(targets_ + (first ^ way), 0, own);
      if (holder == 0 || holder == own) return add_in_shared(totals() + (first ^ way), as_bin(value));
    }
    take_step<add>(target, value);
  }

  unsigned long long* targets_;
  unsigned lines_;
  bool is_muted_ = false;
#endif
};

}  // namespace par::detail
