// A table that every index of a loop adds into.
#pragma once

#include <par/array.hpp>
#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/counters/gathering.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/streamed.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <type_traits>
#include <utility>

namespace par {
namespace detail {

/// A float stops growing at 2^24 times what is added to it, and a half far sooner. So a loop adds such numbers up in
/// a table of doubles, which goes into the user's table afterwards.
template <class T>
concept adds_up_apart = real<T> && sizeof(T) < sizeof(double);

template <class T>
using total_of = std::conditional_t<adds_up_apart<T>, double, T>;

/// A few terms add up in this first, since most GPUs are slow at doubles.
template <class T>
using term_of = std::conditional_t<adds_up_apart<T>, float, T>;

template <class T, int Rank>
struct accumulating;

}  // namespace detail

/// What a body gets for `accumulate(table)`. It only adds: `counts[k] += v`, `counts(y, x) -= v`, `++counts[k]`.
template <class T, int Rank = 1>
class accumulator {
  static_assert(detail::number<T> && !std::is_same_v<T, bool>,
                "par: accumulate takes a writable table of integers, half, bfloat16, float or double");
  using total = detail::total_of<T>;
  using own_totals = std::conditional_t<detail::adds_up_apart<T>, view<total, Rank>, detail::nothing>;

 public:
  using value_type = T;

  class [[nodiscard("an accumulator's element cannot be read; add to it")]] bin {
   public:
    PAR_FN PAR_DETAIL_INLINE void operator+=(T value) const {
      table_.add(target_, offset_, static_cast<detail::term_of<T>>(value));
    }
    PAR_FN PAR_DETAIL_INLINE void operator-=(T value) const { *this += detail::negated(value); }
    PAR_FN PAR_DETAIL_INLINE void operator++() const { *this += T(1); }
    PAR_FN PAR_DETAIL_INLINE void operator++(int) const { *this += T(1); }
    PAR_FN PAR_DETAIL_INLINE void operator--() const { *this -= T(1); }
    PAR_FN PAR_DETAIL_INLINE void operator--(int) const { *this -= T(1); }

   private:
    friend accumulator;
    PAR_FN PAR_DETAIL_INLINE bin(const accumulator& table, total& target, index_t offset)
        : table_(table), target_(target), offset_(offset) {}

    const accumulator& table_;
    total& target_;
    index_t offset_;
  };

  template <detail::integer Index>
  PAR_FN PAR_DETAIL_INLINE bin operator[](Index i) const {
    return (*this)(i);
  }

  template <detail::integer... Indices>
  PAR_FN PAR_DETAIL_INLINE bin operator()(Indices... indices) const {
    index_t offset = 0;
    int axis = 0;
    ((offset = offset * table_.extent(axis++) + static_cast<index_t>(indices)), ...);
    // The user's table is named in any case, for the checks of its bounds and of its other uses.
    if constexpr (detail::adds_up_apart<T>) static_cast<void>(table_(indices...));
    return {*this, totals()(indices...), offset};
  }

  PAR_FN index_t size() const { return table_.size(); }
  PAR_FN index_t extent(int axis) const { return table_.extent(axis); }

 private:
  friend detail::host_stage<accumulator>;
#if PAR_DETAIL_GPU_COMPILER
  friend detail::gpu_stage<accumulator>;
#endif

  friend detail::accumulating<T, Rank>;

  accumulator(const view<T, Rank>& table, const own_totals& totals) : table_(table, detail::adding), totals_(totals) {}

  PAR_FN PAR_DETAIL_INLINE const view<total, Rank>& totals() const {
    if constexpr (detail::adds_up_apart<T>) {
      return totals_;
    } else {
      return table_;
    }
  }

  PAR_FN PAR_DETAIL_INLINE void add(total& target, index_t offset, detail::term_of<T> value) const {
    if (stage_ == nullptr) return static_cast<void>(par::atomic_add(target, value));
#if PAR_DETAIL_DEVICE_PASS
    static_cast<detail::gpu_stage<accumulator>*>(stage_)->add(static_cast<int>(offset), value);
#else
    total& own = static_cast<total*>(stage_)[offset];
    own = detail::add{}(own, static_cast<total>(value));
#endif
  }

  detail::promised<view<T, Rank>> table_;
  own_totals totals_;
  /// A host thread's private copy of the table, or a GPU thread's stage. Without one, each addition is an atomic.
  void* stage_ = nullptr;
};

namespace detail {

template <class T, int Rank>
inline constexpr bool is_gatherer<accumulator<T, Rank>> = true;

template <class Element, int Rank>
struct host_stage<accumulator<Element, Rank>> {
  using argument = accumulator<Element, Rank>;
  using T = total_of<Element>;

  static table_facts facts_of(const argument& of) {
    return {of.size(), sizeof(T), of.totals().is_contiguous() && of.size() <= INT32_MAX};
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
    T* const table = into.totals().data();
    for (index_t k = begin; k < end; ++k) {
      if (totals[k] != T{}) par::atomic_add(table[k], totals[k]);
    }
  }
};

#if PAR_DETAIL_GPU_COMPILER
/// A turn's first addition waits in registers. Then it goes to the block's copies of the table, which lie so that each
/// lane has a bank of its own; or, if none fits, to the table.
template <class Element, int Rank>
struct gpu_stage<accumulator<Element, Rank>> {
  using argument = accumulator<Element, Rank>;
  using T = total_of<Element>;

  __device__ PAR_DETAIL_INLINE void open(const argument& of, std::uint32_t& shared_byte, const gather_plan& plan) {
    table_ = reinterpret_cast<T*>(reference_of(of.totals()).data);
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

  __device__ PAR_DETAIL_INLINE void add(int key, term_of<Element> value) {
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
  term_of<Element> values_[gathered_indices];
};
#endif

template <class Axes>
struct add_totals;

template <std::size_t... Axes>
struct add_totals<std::index_sequence<Axes...>> {
  /// The loop may be inside another, whose other indices add to the table too.
  template <class T, int Rank>
  PAR_FN void operator()(decltype(index_t{Axes})... at, const view<T, Rank>& table,
                         const view<const double, Rank>& totals) const {
    const double more = totals(at...);
    if (more == 0) return;
    T& bin = table(at...);
    for (T seen = load_relaxed(bin);;) {
      const T found = compare_and_swap(bin, seen, static_cast<T>(static_cast<double>(seen) + more));
      if (same_bits<bits_type<T>>(found) == same_bits<bits_type<T>>(seen)) return;
      seen = found;
    }
  }
};

template <class T, int Rank>
struct accumulating {
  using type = accumulator<T, Rank>;

  static type over(const view<T, Rank>& table) {
    if constexpr (adds_up_apart<T>) {
      return {table, array<double, Rank>(table.shape())};
    } else {
      return {table, {}};
    }
  }
  static view<T, Rank> table_of(const type& of) { return of.table_; }
  static auto totals_of(const type& of) { return of.totals().read_only(); }
};

// Each compiler has its own, since they start a loop.
inline namespace PAR_DETAIL_COMPILER {

template <class T, int Rank>
struct table_request {
  view<T, Rank> table;
};

template <class Values>
struct lent_table {
  Values& values;
};

template <class T, int Rank>
struct passing_table : accumulating<T, Rank> {
  static void finish(const accumulator<T, Rank>& passed, const std::source_location& where)
    requires adds_up_apart<T>
  {
    const view<T, Rank> table = passing_table::table_of(passed);
    par::for_each(table.shape(), add_totals<std::make_index_sequence<Rank>>{}, table, passing_table::totals_of(passed),
                  where);
  }
};

}  // namespace PAR_DETAIL_COMPILER

template <class T, int Rank>
struct passing<table_request<T, Rank>> : passing_table<T, Rank> {
  static constexpr bool borrows = false;
  static loan lend(const table_request<T, Rank>& /*wanted*/) { return {}; }
  static auto pass(const table_request<T, Rank>& wanted, const loan& /*none*/) { return passing::over(wanted.table); }
};

template <class T, int Rank>
struct passing<const table_request<T, Rank>> : passing<table_request<T, Rank>> {};

template <class Values>
struct passing<lent_table<Values>> : passing_table<typename passing<Values>::element_type, 1> {
  static constexpr bool borrows = true;
  static loan lend(const lent_table<Values>& table) { return passing<Values>::lend(table.values); }
  static auto pass(const lent_table<Values>& table, const loan& memory) {
    return passing::over(passing<Values>::pass(table.values, memory));
  }
};

template <class Values>
struct passing<const lent_table<Values>> : passing<lent_table<Values>> {};

}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// An argument for a loop. Afterwards the table holds its old values plus the sums. Floats add in no fixed order.
template <class T, int Rank, bool Strided>
[[nodiscard]] detail::table_request<T, Rank> accumulate(const detail::array_base<T, Rank, Strided>& table) {
  return {table};
}

template <detail::lent Values>
[[nodiscard]] detail::lent_table<Values> accumulate(Values& table) {
  return {table};
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
