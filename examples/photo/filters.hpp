// Filters on images of rows, columns and channels, with samples from 0 to 1. Colours are held multiplied by their
// alpha, so that a transparent pixel's colour cannot bleed into its neighbours.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <par/par.hpp>

#include "picture.hpp"

using image = par::array<float, 3>;

PAR_FN inline bool has_alpha(par::index_t channels) { return channels % 2 == 0; }

/// A place beyond the border takes the border's value.
PAR_FN inline float nearest(const image& from, par::index_t y, par::index_t x, int c) {
  return from(std::clamp<par::index_t>(y, 0, from.extent(0) - 1), std::clamp<par::index_t>(x, 0, from.extent(1) - 1),
              c);
}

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

inline image blur_along(const image& from, int down, int across) {
  const auto to = par::empty<float>(from.shape());
  par::for_each(to.shape(), [=] __device__(int y, int x, int c) {
    const auto pair = [&](int away) {
      return nearest(from, y - away * down, x - away * across, c) +
             nearest(from, y + away * down, x + away * across, c);
    };
    to(y, x, c) = (6 * from(y, x, c) + 4 * pair(1) + pair(2)) / 16;
  });
  return to;
}

/// A 5 x 5 Gaussian, as two passes.
inline image blur(const image& from) { return blur_along(blur_along(from, 0, 1), 1, 0); }

/// Sobel's gradient of the brightness. A step from black to white gives 1.
inline image edges(const image& colours) {
  const image from = grey(colours), to = par::empty<float>(from.extent(0), from.extent(1), 1);
  par::for_each(to.shape(), [=] __device__(int y, int x, int c) {
    const auto at = [&](int down, int across) { return nearest(from, y + down, x + across, c); };
    const float rightward = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const float downward = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    to(y, x, c) = std::sqrt(rightward * rightward + downward * downward) / 4;
  });
  return to;
}
