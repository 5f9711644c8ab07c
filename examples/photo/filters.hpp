// Filters on images of rows, columns and channels, with samples from 0 to 1. Colours are held multiplied by their
// alpha, so that a transparent pixel's colour cannot bleed into its neighbours.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <par/stencil.hpp>

#include "picture.hpp"

using image = par::array<float, 3>;

PAR_FN inline bool has_alpha(par::index_t channels) { return channels % 2 == 0; }

/// Turns it upright, too.
inline image to_image(const picture& file) {
  const int channels = file.channels, turn = file.orientation;
  const auto white = static_cast<float>(file.white);
  const auto stored = par::borrow(file.samples.data(), par::ndrange(file.height, file.width, channels));
  const bool swaps_axes = turn > 4, flips_rows = turn == 3 || turn == 4 || turn == 6 || turn == 7,
             flips_columns = turn == 2 || turn == 3 || turn == 7 || turn == 8;
  const auto to = par::empty<float>(stored.extent(swaps_axes ? 1 : 0), stored.extent(swaps_axes ? 0 : 1), channels);
  par::for_each(stored.shape(), [=] __device__(int y, int x, int c) {
    const par::index_t row = flips_rows ? stored.extent(0) - 1 - y : y,
                       column = flips_columns ? stored.extent(1) - 1 - x : x;
    const float alpha =
        has_alpha(channels) && c + 1 < channels ? static_cast<float>(stored(y, x, channels - 1)) / white : 1;
    (swaps_axes ? to(column, row, c) : to(row, column, c)) = alpha * static_cast<float>(stored(y, x, c)) / white;
  });
  return to;
}

inline picture to_picture(const image& from, int white) {
  const auto channels = static_cast<int>(from.extent(2));
  const auto samples = par::empty<std::uint16_t>(from.shape());
  par::for_each(from.shape(), [=] __device__(int y, int x, int c) {
    const float alpha = has_alpha(channels) && c + 1 < channels ? from(y, x, channels - 1) : 1;
    const float value = alpha > 0 ? std::clamp(from(y, x, c) / alpha, 0.0F, 1.0F) : 0;
    samples(y, x, c) = static_cast<std::uint16_t>(std::rint(value * static_cast<float>(white)));
  });
  return {static_cast<int>(from.extent(0)), static_cast<int>(from.extent(1)), channels, white, 1, samples.to_vector()};
}

/// Keeps the alpha.
inline image grey(const image& from) {
  const par::index_t channels = from.extent(2);
  if (channels <= 2) return from;
  const auto to = par::empty<float>(from.extent(0), from.extent(1), channels - 2);
  par::for_each(to.shape(), [=] __device__(int y, int x, int c) {
    to(y, x, c) = c == 0 ? 0.299F * from(y, x, 0) + 0.587F * from(y, x, 1) + 0.114F * from(y, x, 2) : from(y, x, 3);
  });
  return to;
}

/// A 5 x 5 Gaussian of each channel.
inline image blur(const image& from) {
  const auto to = par::empty<float>(from.shape());
  for (int c = 0; c < from.extent(2); ++c) {
    par::stencil<2>(from.column(c), to.column(c), par::edge::clamp, [] __device__(auto w) {
      const auto row = [&](int dy) { return 6 * w(dy, 0) + 4 * (w(dy, -1) + w(dy, 1)) + w(dy, -2) + w(dy, 2); };
      return (6 * row(0) + 4 * (row(-1) + row(1)) + row(-2) + row(2)) / 256;
    });
  }
  return to;
}

/// Sobel's gradient of the brightness. A step from black to white gives 1.
inline image edges(const image& colours) {
  const auto to = par::empty<float>(colours.extent(0), colours.extent(1), 1);
  par::stencil<1>(grey(colours).column(0), to.column(0), par::edge::clamp, [] __device__(auto w) {
    const float rightward = w(-1, 1) + 2 * w(0, 1) + w(1, 1) - w(-1, -1) - 2 * w(0, -1) - w(1, -1);
    const float downward = w(1, -1) + 2 * w(1, 0) + w(1, 1) - w(-1, -1) - 2 * w(-1, 0) - w(-1, 1);
    return std::sqrt(rightward * rightward + downward * downward) / 4;
  });
  return to;
}
