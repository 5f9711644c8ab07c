// A table that every index of a loop adds into.
#pragma once

#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/counters/gathering.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace par {

/// What a body gets for `accumulate(table)`. It only adds: `counts[k] += v`, `counts(y, x) -= v`, `++counts[k]`.
template <class T, int Rank = 1>
class accumulator {
  static_assert(detail::number<T> && !std::is_same_v<T, bool>,
                "par: accumulate takes a writable table of integers, half, bfloat16, float or double");

 public:
  using value_type = T;

  class [[nodiscard("an accumulator's element cannot be read; add to it")]] bin {
   public:
    PAR_FN PAR_DETAIL_INLINE void operator+=(T value) const { table_.add(target_, offset_, value); }
    PAR_FN PAR_DETAIL_INLINE void operator-=(T value) const { *this += detail::negated(value); }
    PAR_FN PAR_DETAIL_INLINE void operator++() const { *this += T(1); }
    PAR_FN PAR_DETAIL_INLINE void operator++(int) const { *this += T(1); }
    PAR_FN PAR_DETAIL_INLINE void operator--() const { *this -= T(1); }
    PAR_FN PAR_DETAIL_INLINE void operator--(int) const { *this -= T(1); }

   private:
    friend accumulator;
    PAR_FN PAR_DETAIL_INLINE bin(const accumulator& table, T& target, index_t offset)
        : table_(table), target_(target), offset_(offset) {}

    const accumulator& table_;
    T& target_;
    index_t offset_;
  };

  explicit accumulator(const view<T, Rank>& table) : table_(table) {}

  template <detail::integer Index>
  PAR_FN PAR_DETAIL_INLINE bin operator[](Index i) const {
    return (*this)(i);
  }

  template <detail::integer... Indices>
  PAR_FN PAR_DETAIL_INLINE bin operator()(Indices... indices) const {
    index_t offset = 0;
    int axis = 0;
    ((offset = offset * table_.extent(axis++) + static_cast<index_t>(indices)), ...);
    return {*this, table_(indices...), offset};
  }

  PAR_FN index_t size() const { return table_.size(); }
  PAR_FN index_t extent(int axis) const { return table_.extent(axis); }

 private:
  friend detail::host_stage<accumulator>;
#if PAR_DETAIL_GPU_COMPILER
  friend detail::gpu_stage<accumulator>;
#endif

  PAR_FN PAR_DETAIL_INLINE void add(T& target, index_t offset, T value) const {
    if (stage_ == nullptr) return static_cast<void>(par::atomic_add(target, value));
#if PAR_DETAIL_DEVICE_PASS
    static_cast<detail::gpu_stage<accumulator>*>(stage_)->add(static_cast<int>(offset), value);
#else
    T& own = static_cast<T*>(stage_)[offset];
    own = detail::add{}(own, value);
#endif
  }

  view<T, Rank> table_;
  /// A host thread's private copy of the table, or a GPU thread's stage. Without one, each addition is an atomic.
  void* stage_ = nullptr;
};

namespace detail {

template <class T, int Rank>
inline constexpr bool is_gatherer<accumulator<T, Rank>> = true;

template <class T, int Rank>
struct host_stage<accumulator<T, Rank>> {
  using argument = accumulator<T, Rank>;

  static table_facts facts_of(const argument& of) {
    return {of.size(), sizeof(T), of.table_.is_contiguous() && of.size() <= INT32_MAX};
  }
  void open(argument& own, void* copy) { own.stage_ = copy; }
  void close() {}

  static void merge(const argument& into, void* const* copies, int count, index_t begin, index_t end) {
    T* __restrict const totals = static_cast<T*>(copies[0]);
    for (int copy = 1; copy < count; ++copy) {
      const T* __restrict const more = static_cast<const T*>(copies[copy]);
      for (index_t k = begin; k < end; ++k) totals[k] = add{}(totals[k], more[k]);
    }
    // The loop may be inside another, whose other indices add to the table too.
    T* const table = into.table_.data();
    for (index_t k = begin; k < end; ++k) {
      if (totals[k] != T{}) par::atomic_add(table[k], totals[k]);
    }
  }
};

#if PAR_DETAIL_GPU_COMPILER
/// A turn's first addition waits in registers. Then it goes to the block's copies of the table, which lie so that each
/// lane has a bank of its own; or, if none fits, to the table.
template <class T, int Rank>
struct gpu_stage<accumulator<T, Rank>> {
  using argument = accumulator<T, Rank>;

  __device__ PAR_DETAIL_INLINE void open(const argument& of, std::uint32_t& shared_byte, const gather_plan& plan) {
    table_ = reinterpret_cast<T*>(reference_of(of.table_).data);
    const index_t copies = of.size() > 0 ? plan.table_bytes / sizeof(T) / of.size() : 0;
    shift_ = 31 - __clz(static_cast<int>(copies < most_table_copies ? copies : most_table_copies));
    first_byte_ = shared_byte;
    shared_byte += plan.table_bytes;
    if (shift_ < 0) return;
    for (unsigned k = threadIdx.x; k < static_cast<unsigned>(of.size()) << shift_; k += blockDim.x) bins()[k] = T{};
  }

  __device__ PAR_DETAIL_INLINE void clear() {
#pragma unroll
    for (bool& each : is_held_) each = false;
  }

  __device__ PAR_DETAIL_INLINE argument given(argument own, int turn) {
    own.stage_ = this;
    turn_ = turn;
    return own;
  }

  __device__ PAR_DETAIL_INLINE void add(int key, T value) {
    if (is_held_[turn_]) return send(key, value);
    is_held_[turn_] = true;
    keys_[turn_] = key;
    values_[turn_] = value;
  }

  template <int Turns, class Position>
  __device__ PAR_DETAIL_INLINE void pass_on(const argument& /*of*/, const Position& /*position*/) {
#pragma unroll
    for (int turn = 0; turn < Turns; ++turn) {
      if (!is_held_[turn]) continue;
      const int next = turn + 1 < Turns ? turn + 1 : turn;
      if (next != turn && is_held_[next] && keys_[next] == keys_[turn]) {
        values_[next] = detail::add{}(values_[turn], values_[next]);
      } else {
        send(keys_[turn], values_[turn]);
      }
    }
  }

  __device__ PAR_DETAIL_INLINE void close(const argument& of) {
    if (shift_ < 0) return;
    const unsigned copies = 1U << shift_;
    for (unsigned key = threadIdx.x; key < of.size(); key += blockDim.x) {
      T total{};
      for (unsigned k = 0; k < copies; ++k)
        total = detail::add{}(total, bins()[key * copies + ((key + k) & (copies - 1))]);
      if (total != T{}) par::atomic_add(table_[key], total);
    }
  }

 private:
  __device__ PAR_DETAIL_INLINE T* bins() const {
    extern __shared__ unsigned long long table_copies[];
    return reinterpret_cast<T*>(reinterpret_cast<char*>(table_copies) + first_byte_);
  }

  __device__ PAR_DETAIL_INLINE void send(int key, T value) const {
    if (shift_ < 0) {
      par::atomic_add(table_[key], value);
    } else {
      par::atomic_add(bins()[(key << shift_) + (threadIdx.x & ((1U << shift_) - 1))], value);
    }
  }

  T* table_;
  /// There are `1 << shift_` copies, or none.
  int shift_, turn_;
  std::uint32_t first_byte_;
  bool is_held_[gathered_indices];
  int keys_[gathered_indices];
  T values_[gathered_indices];
};
#endif

template <class Values>
struct lent_table {
  Values& values;
};

template <class Values>
struct passing<lent_table<Values>> {
  using type = accumulator<typename passing<Values>::element_type>;
  static constexpr bool borrows = true;
  static loan lend(const lent_table<Values>& table) { return passing<Values>::lend(table.values); }
  static type pass(const lent_table<Values>& table, const loan& memory) {
    return type(passing<Values>::pass(table.values, memory));
  }
};

template <class Values>
struct passing<const lent_table<Values>> : passing<lent_table<Values>> {};

}  // namespace detail

/// An argument for a loop. Afterwards the table holds its old values plus the sums. Floats add in no fixed order.
template <class T, int Rank, bool Strided>
[[nodiscard]] accumulator<T, Rank> accumulate(const detail::array_base<T, Rank, Strided>& table) {
  return accumulator<T, Rank>(table);
}

template <detail::lent Values>
[[nodiscard]] detail::lent_table<Values> accumulate(Values& table) {
  return {table};
}

}  // namespace par
