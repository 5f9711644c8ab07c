// Algorithms on keys, runs and segments. They are made of par's own loops, sorts and scans, so every device has them.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/steps.hpp>
#include <par/par.hpp>

#include <cstdint>
#include <source_location>
#include <type_traits>

namespace par::detail {

inline constexpr int mask_bits = 32;

/// One bit of a mask. A `Count` starts at 0 and steps by 1, which lets the compiler see aligned runs.
template <bool Count>
struct mask_bit {
  index_t first, step;

  template <class Predicate, class... Arguments>
  PAR_FN PAR_DETAIL_PASSES_ON std::uint32_t operator()(index_t word, int bit, const Predicate& predicate,
                                                       const Arguments&... arguments) const {
    // Only the device pass can see into a __device__ lambda.
    if constexpr (PAR_DETAIL_DEVICE_PASS || !is_device_lambda<Predicate>) {
      using index_type = index_type_of<closure<Predicate, Arguments...>, 1, 0>;
      using promoted = decltype(+index_type{});
      const auto index = Count ? static_cast<promoted>(word) * mask_bits + static_cast<promoted>(bit)
                               : static_cast<promoted>(first + (word * mask_bits + bit) * step);
      return predicate(static_cast<index_type>(index), arguments...) ? 1U << bit : 0;
    } else {
      return 0;
    }
  }
};

struct count_bits {
  PAR_FN void operator()(index_t word, view<index_t> counts, view<const std::uint32_t> masks) const {
    counts[word] = par::popcount(masks[word]);
  }
};

/// `ends` has the set bits up to the end of each word. Each index takes `Bits` bits.
template <int Bits>
struct list_bits {
  index_t first, step;
  array<index_t> found;
  array<const index_t> ends;
  array<const std::uint32_t> masks;

  PAR_FN void operator()(index_t part) const {
    const index_t word = part / (mask_bits / Bits);
    const int lowest = static_cast<int>(part % (mask_bits / Bits)) * Bits;
    const std::uint32_t above = masks[word] >> lowest;
    std::uint32_t own = above & (~0U >> (mask_bits - Bits));
    if (own == 0) return;
    for (index_t place = ends[word] - par::popcount(above); own != 0; own &= own - 1) {
      found[place++] = first + (part * Bits + par::popcount((own - 1) & ~own)) * step;
    }
  }
};

struct own_index {
  PAR_FN void operator()(index_t i, view<index_t> to) const { to[i] = i; }
};

/// NaNs with different bits would be sorted by those, and not keep their order.
struct standardise_nans {
  template <class T>
  PAR_FN void operator()(index_t i, view<T> keys) const {
    if (is_nan(keys[i])) keys[i] = with_standard_nan(keys[i]);
  }
};

/// True at the start of each run of keys, and at the end of the last.
template <class Same>
struct starts_run {
  template <class Key>
  PAR_FN bool operator()(index_t i, view<const Key> keys) const {
    return i == 0 || i == keys.size() || !Same{}(keys[i - 1], keys[i]);
  }
};

struct equal_keys {
  template <class Key>
  PAR_FN bool operator()(const Key& a, const Key& b) const {
    return a == b;
  }
};

/// For sorted keys. The two zeros are one key, and so are all NaNs.
struct tied_keys {
  template <class Key>
  PAR_FN bool operator()(const Key& a, const Key& b) const {
    return !(a < b) && is_nan(a) == is_nan(b);
  }
};

struct pick {
  template <class T>
  PAR_FN void operator()(index_t i, view<T> to, view<const T> from, view<const index_t> places) const {
    to[i] = from[places[i]];
  }
};

struct item_of_segment {
  template <class T>
  PAR_FN T operator()(int /*segment*/, index_t k, view<const T> values) const {
    return values[k];
  }
};

struct outside_groups {
  template <class Key>
  PAR_FN bool operator()(index_t i, view<const Key> keys, index_t count) const {
    return static_cast<std::uint64_t>(keys[i]) >= static_cast<std::uint64_t>(count);
  }
};

struct start_of_group {
  template <class Key>
  PAR_FN void operator()(index_t group, view<index_t> offsets, view<const Key> sorted) const {
    offsets[group] =
        first_not(index_t{0}, sorted.size(), [&](index_t k) { return static_cast<index_t>(sorted[k]) < group; });
  }
};

inline namespace PAR_DETAIL_COMPILER {

struct fit_check {
  template <class Closure>
  PAR_DETAIL_PER_MODULE void operator()(const space<1>& over, const Closure& closure) const {
    static site memory;
    const body_type& body = once([] { return make_body_type<Closure, indices_of_rank<1>, 1>(memory); });
    require_indices_fit({&body, &closure, over.where}, over.indices);
  }
};

/// One bit for each index, then a scan of the words' counts.
template <bool Count, class Predicate, class... Arguments>
array<index_t> list_indices(const space<1>& over, const Predicate& predicate, Arguments&... arguments) {
  const range& all = over.indices.axes[0];
  if (all.size() == 0) return par::empty<index_t>(0);
  const value_scope in_parts(mode.splits_call, true);
  lowering<space<1>>::run(over, fit_check{}, predicate, arguments...);
  const index_t whole = all.size() / mask_bits, rest = all.size() % mask_bits, words = whole + (rest > 0 ? 1 : 0);
  const auto masks = par::empty<std::uint32_t>(words);
  for (const ndrange<2>& part : {ndrange(whole, mask_bits), ndrange(range(whole, words), rest)}) {
    if (part[0] == 0) continue;
    par::sum_into(masks.slice(part.axis(0).first(), part.axis(0).last()), along(1, part),
                  mask_bit<Count>{all.first(), all.step()}, predicate, arguments..., over.where);
  }
  const auto ends = par::empty<index_t>(words);
  par::for_each(words, count_bits{}, view(ends), view(masks).read_only(), over.where);
  scan(ends, nothing{}, add{}, over.where);
  const auto found = par::empty<index_t>(ends.get(words - 1));
  // Where many pass, neighbouring threads of a GPU have to write neighbouring places.
  if (found.size() > 4 * words && current_device().is_gpu()) {
    par::for_each(words * 8, list_bits<4>{all.first(), all.step(), found, ends, masks}, over.where);
  } else {
    par::for_each(words, list_bits<mask_bits>{all.first(), all.step(), found, ends, masks}, over.where);
  }
  return found;
}

template <class Key>
array<index_t> run_offsets(const view<const Key>& keys, auto same, const std::source_location& where) {
  return list_indices<true>(space<1>(keys.size() + 1, where), starts_run<decltype(same)>{}, keys);
}

template <class Key>
array<Key> key_of_each_run(const view<const Key>& keys, const array<index_t>& offsets,
                           const std::source_location& where) {
  const auto firsts = par::empty<Key>(offsets.size() - 1);
  par::for_each(firsts.size(), pick{}, view(firsts), keys, view(offsets).read_only(), where);
  return firsts;
}

/// Sorts the keys, and gives where each came from.
template <class Key, class Less>
array<index_t> sort_with_origins(const array<Key>& keys, const Less& less, const std::source_location& where) {
  const auto origins = par::empty<index_t>(keys.size());
  par::for_each(origins.size(), own_index{}, view(origins), where);
  if constexpr (real<Key> && radix_sortable<Key, Less>)
    par::for_each(keys.size(), standardise_nans{}, view(keys), where);
  if (keys.size() > 1) sort_packed(view(keys), view(origins), less, where);
  return origins;
}

/// A read-only view of an array with one axis, or of a vector.
template <class Values>
auto as_line(const Values& values) {
  const auto handle = detail::as_handle(values);
  static_assert(handle.rank() == 1, "par: keys and values have one axis; pass a.flat()");
  return view(handle).read_only();
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
