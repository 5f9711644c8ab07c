// The loop bodies that every peer runs. Each reads `a` and `b` and writes `c`, whatever kind of array those are.
#pragma once

#include <cstdint>
#include <par/assert.hpp>
#include <par/config.hpp>

namespace bench {

/// What a body is, unless it says otherwise.
template <int Rank, int Streams, int Border = 0>
struct body_traits {
  static constexpr int rank = Rank;
  /// The arrays that have to be read or written once.
  static constexpr int streams = Streams;
  /// The indices that are left out at each end of each axis.
  static constexpr int border = Border;

  /// The first values of `a` (which = 0), `b` and `c`.
  template <class T>
  PAR_FN static T initial(int which, std::int64_t position, std::int64_t /*size*/) {
    return static_cast<T>(scramble(position + which) % 97);
  }

  PAR_FN static std::uint32_t scramble(std::int64_t seed) {
    const std::uint64_t mixed = static_cast<std::uint64_t>(seed) * 0x9E3779B97F4A7C15U;
    return static_cast<std::uint32_t>((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U >> 32);
  }
};

struct copy : body_traits<1, 2> {
  PAR_FN void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const { c[i] = a[i]; }
};

struct mul : body_traits<1, 2> {
  PAR_FN void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const { c[i] = 3 * a[i]; }
};

struct add : body_traits<1, 3> {
  PAR_FN void operator()(int i, const auto& a, const auto& b, const auto& c) const { c[i] = a[i] + b[i]; }
};

struct triad : body_traits<1, 3> {
  PAR_FN void operator()(int i, const auto& a, const auto& b, const auto& c) const { c[i] = a[i] + 3 * b[i]; }
};

struct increment : body_traits<1, 2> {
  PAR_FN void operator()(int i, const auto& /*a*/, const auto& /*b*/, const auto& c) const { c[i] += 1; }
};

struct asserting_add : body_traits<1, 3> {
  PAR_FN void operator()(int i, const auto& a, const auto& b, const auto& c) const {
    const auto sum = a[i] + b[i];
    PAR_ASSERT(sum >= 0);
    c[i] = sum;
  }
};

struct smooth : body_traits<1, 2, 1> {
  PAR_FN void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const {
    c[i] = 0.25F * (a[i - 1] + 2 * a[i] + a[i + 1]);
  }
};

struct gather : body_traits<1, 3> {
  template <class T>
  PAR_FN static T initial(int which, std::int64_t position, std::int64_t size) {
    return static_cast<T>(scramble(position + which) % size);
  }
  PAR_FN void operator()(int i, const auto& a, const auto& b, const auto& c) const { c[i] = a[b[i]]; }
};

/// Bound by arithmetic.
struct polynomial : body_traits<1, 0> {
  PAR_FN void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const {
    const float x = a[i] * 0.01F;
    float value = 1;
    for (int term = 0; term < 256; ++term) value = value * x + 0.5F;
    c[i] = value;
  }
};

/// Neighbours take very different times.
struct collatz : body_traits<1, 0> {
  template <class T>
  PAR_FN static T initial(int which, std::int64_t position, std::int64_t /*size*/) {
    return static_cast<T>(scramble(position + which) % 100000 + 1);
  }
  PAR_FN void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const {
    int steps = 0;
    for (std::uint32_t value = a[i]; value != 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    c[i] = steps;
  }
};

struct add_2d : body_traits<2, 3> {
  PAR_FN void operator()(int y, int x, const auto& a, const auto& b, const auto& c) const {
    c(y, x) = a(y, x) + b(y, x);
  }
};

struct transpose : body_traits<2, 2> {
  PAR_FN void operator()(int y, int x, const auto& a, const auto& /*b*/, const auto& c) const { c(y, x) = a(x, y); }
};

struct heat : body_traits<2, 2, 1> {
  PAR_FN void operator()(int y, int x, const auto& a, const auto& /*b*/, const auto& c) const {
    c(y, x) = 0.25F * (a(y, x - 1) + a(y, x + 1) + a(y - 1, x) + a(y + 1, x));
  }
};

struct life : body_traits<2, 2, 1> {
  template <class T>
  PAR_FN static T initial(int which, std::int64_t position, std::int64_t /*size*/) {
    return static_cast<T>(scramble(position + which) % 2);
  }
  PAR_FN void operator()(int y, int x, const auto& a, const auto& /*b*/, const auto& c) const {
    const int around = a(y - 1, x - 1) + a(y - 1, x) + a(y - 1, x + 1) + a(y, x - 1) + a(y, x + 1) + a(y + 1, x - 1) +
                       a(y + 1, x) + a(y + 1, x + 1);
    c(y, x) = around == 3 || (around == 2 && a(y, x));
  }
};

struct heat_3d : body_traits<3, 2, 1> {
  PAR_FN void operator()(int z, int y, int x, const auto& a, const auto& /*b*/, const auto& c) const {
    c(z, y, x) = 0.125F * (2 * a(z, y, x) + a(z, y, x - 1) + a(z, y, x + 1) + a(z, y - 1, x) + a(z, y + 1, x) +
                           a(z - 1, y, x) + a(z + 1, y, x));
  }
};

/// For a short last axis, such as an image's channels.
struct tint : body_traits<3, 2> {
  PAR_FN void operator()(int y, int x, int channel, const auto& a, const auto& /*b*/, const auto& c) const {
    c(y, x, channel) = a(y, x, channel) + channel;
  }
};

}  // namespace bench
