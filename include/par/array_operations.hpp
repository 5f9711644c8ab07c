// Operations on whole arrays: full, arange and copy, and the loops behind fill, clone and to_vector.
#pragma once

#include <par/array.hpp>
#include <par/borrow.hpp>
#include <par/detail/base/here.hpp>
#include <par/for_each.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <source_location>
#include <span>
#include <type_traits>
#include <vector>

namespace par {
namespace detail {

template <class T, int Rank>
struct fill_body {
  view<T, Rank> to;
  T value;
  template <class... Indices>
  PAR_FN void operator()(Indices... at) const {
    to(at...) = value;
  }
};

template <class T, int Rank>
struct copy_body {
  view<const T, Rank> from;
  view<T, Rank> to;
  template <class... Indices>
  PAR_FN void operator()(Indices... at) const {
    to(at...) = from(at...);
  }
};

template <class T>
struct count_body {
  view<T> to;
  PAR_FN void operator()(index_t i) const { to[i] = static_cast<T>(i); }
};

template <class Handle>
std::size_t bytes_of(const Handle& values) {
  return static_cast<std::size_t>(values.size()) * sizeof(typename Handle::value_type);
}

inline namespace PAR_DETAIL_COMPILER {

struct array_loops {
  using location = std::source_location;

  /// Runs a body that writes every element of `to` and reads none.
  template <class Body, class T, int Rank>
  static void overwrite(const view<T, Rank>& to, const Body& body, location where) {
    loop_launcher{reference_of(to).owner, bytes_of(to)}(space<Rank>(to.shape(), where), closure<Body>{body});
  }

  template <class T, int Rank, bool Strided>
  static void fill(const array_base<T, Rank, Strided>& to, const T& value, location where) {
    if constexpr (Strided) {
      overwrite(view<T, Rank>(to), fill_body<T, Rank>{to, value}, where);
    } else {
      overwrite(to.flat(), fill_body<T, 1>{to.flat(), value}, where);
    }
  }

  /// The shapes are equal, and the two do not overlap.
  template <class T, int Rank>
  static void copy(const view<const T, Rank>& from, const view<T, Rank>& to, location where) {
    if (from.empty()) return;
    const bool recording = is_recording();
    if (!recording && from.is_contiguous() && to.is_contiguous()) {
      copy_bytes(reference_of(from), reference_of(to), bytes_of(from));
    } else if (!recording && to.is_contiguous() && is_on_host(reference_of(from))) {
      write_gathered(from, to.flat());
    } else {
      overwrite(to, copy_body<T, Rank>{from, to}, where);
    }
  }

  template <class T, int Rank, bool Strided>
  static auto clone(const array_base<T, Rank, Strided>& from, location where) {
    using value_type = std::remove_const_t<T>;
    auto to = par::empty<value_type>(from.shape());
    copy<value_type, Rank>(from, to, where);
    return to;
  }

  template <class T, int Rank, bool Strided>
  static void read(const array_base<T, Rank, Strided>& from, void* to, location where) {
    if (from.empty()) return;
    if constexpr (Strided) {
      if (!from.is_contiguous()) {
        if (is_on_host(reference_of(from))) return gather(view<const T, Rank>(from), static_cast<std::byte*>(to));
        return read(clone(from, where), to, where);
      }
    }
    read_bytes(reference_of(from), to, bytes_of(from));
  }

  template <class T, int Rank, bool Strided>
  static auto to_vector(const array_base<T, Rank, Strided>& from, location where) {
    using value_type = std::remove_const_t<T>;
    const auto count = static_cast<std::size_t>(from.size());
    if constexpr (std::is_same_v<value_type, bool> || !std::is_default_constructible_v<value_type>) {
      const auto values = clone(from, where).read_only();
      return std::vector<value_type>(values.begin(), values.end());
    } else {
      auto values = vector_of<value_type>(count);
      read(from, values.data(), where);
      return values;
    }
  }

  template <class T>
  static std::vector<T> vector_of(std::size_t count) {
    try {
      return std::vector<T>(count);
    } catch (const std::bad_alloc&) {
      refuse_host_memory(count * sizeof(T));
    }
  }

  template <class T, int Rank>
  static void write_gathered(const view<const T, Rank>& from, const view<T>& to) {
    const index_t most = from.size() < piece_length<T> ? from.size() : piece_length<T>;
    auto piece = vector_of<std::byte>(most * sizeof(T));
    const auto values = from.begin();
    for (index_t first = 0; first < from.size(); first += most) {
      const index_t count = from.size() - first < most ? from.size() - first : most;
      for (index_t k = 0; k < count; ++k) std::memcpy(&piece[k * sizeof(T)], &values[first + k], sizeof(T));
      write_bytes(reference_of(to.slice(first, first + count)), piece.data(), count * sizeof(T));
    }
  }

  template <class T>
  static constexpr index_t piece_length = copy_piece_bytes / sizeof(T) + 1;

  template <class T, int Rank>
  static void gather(const view<const T, Rank>& from, std::byte* to) {
    for (const T& value : from) {
      std::memcpy(to, &value, sizeof(T));
      to += sizeof(T);
    }
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

template <class T, int Rank>
[[nodiscard]] array<T, Rank> full(const ndrange<Rank>& shape, const std::type_identity_t<T>& value,
                                  std::source_location where = PAR_DETAIL_HERE) {
  auto values = par::empty<T>(shape);
  values.fill(value, where);
  return values;
}

template <class T, detail::integer Count>
[[nodiscard]] array<T> full(Count count, const std::type_identity_t<T>& value,
                            std::source_location where = PAR_DETAIL_HERE) {
  return par::full<T>(ndrange<1>(count), value, where);
}

/// 0, 1, 2, ... `count` - 1.
template <class T, detail::integer Count>
[[nodiscard]] array<T> arange(Count count, std::source_location where = PAR_DETAIL_HERE) {
  auto values = par::empty<T>(count);
  detail::array_loops::overwrite(view<T>(values), detail::count_body<T>{values}, where);
  return values;
}

/// Copies between arrays or views of one shape. They may overlap.
template <class From, class To, int Rank, bool FromStrided, bool ToStrided>
void copy(const detail::array_base<From, Rank, FromStrided>& from, const detail::array_base<To, Rank, ToStrided>& to,
          std::source_location where = PAR_DETAIL_HERE) {
  static_assert(std::is_same_v<std::remove_const_t<From>, To>,
                "par: copy needs a writable target with the source's element type; convert in a par::for_each");
  if (from.shape() != to.shape()) detail::refuse_copy(detail::erase_rank(from.shape()), detail::erase_rank(to.shape()));
  if (detail::share_memory(reference_of(from), reference_of(to))) {
    detail::array_loops::copy<To, Rank>(from.clone(where), to, where);
  } else {
    detail::array_loops::copy<To, Rank>(from, to, where);
  }
}

/// Copies a vector or a span into as many elements, in row-major order.
template <detail::host_memory Values, class T, int Rank, bool Strided>
void copy(const Values& from, const detail::array_base<T, Rank, Strided>& to,
          std::source_location where = PAR_DETAIL_HERE) {
  static_assert(!std::is_const_v<T>, "par: copy needs a writable target");
  const std::span<const T> values(from);
  if (std::ssize(values) != to.size()) {
    detail::refuse_copy(detail::erase_rank(ndrange(values.size())), detail::erase_rank(to.shape()));
  }
  if (values.empty()) return;
  if constexpr (Strided) {
    if (!to.is_contiguous()) return par::copy(array<T>(values).reshape(to.shape()), to, where);
  }
  detail::write_bytes(reference_of(to), values.data(), values.size_bytes());
}

/// Copies into a vector or a span of as many elements, in row-major order.
template <class T, int Rank, bool Strided, detail::host_memory Values>
void copy(const detail::array_base<T, Rank, Strided>& from, Values&& to, std::source_location where = PAR_DETAIL_HERE) {
  const std::span<std::remove_const_t<T>> values(to);
  if (std::ssize(values) != from.size()) {
    detail::refuse_copy(detail::erase_rank(from.shape()), detail::erase_rank(ndrange(values.size())));
  }
  if (detail::open_if_within(reference_of(from), values.data(), values.size_bytes()) && !from.is_contiguous()) {
    return detail::array_loops::read(from.clone(where), values.data(), where);
  }
  detail::array_loops::read(from, values.data(), where);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
