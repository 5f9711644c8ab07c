// Bilinear resizing, with pixel centres placed as cv::resize places them.
#pragma once

#include <algorithm>
#include <par/par.hpp>
#include <type_traits>

/// The two source pixels around a target pixel on one axis, and the weight of the second.
struct neighbours {
  int low, high;
  float weight;

  PAR_FN neighbours(int target, double scale, par::index_t count) {
    const double last = static_cast<double>(count - 1), at = std::clamp((target + 0.5) * scale - 0.5, 0.0, last);
    low = static_cast<int>(at);
    high = low + (low < last ? 1 : 0);
    weight = static_cast<float>(at - low);
  }

  PAR_FN float mix(float first, float second) const { return first + weight * (second - first); }
};

/// Both images have rows, columns and the same channels.
template <class Sample>
struct resizer {
  /// A target pixel's size, in source pixels.
  double down, across;

  PAR_FN void operator()(int y, int sample, const par::view<const Sample, 3>& from,
                         const par::view<Sample, 3>& to) const {
    const auto channels = static_cast<int>(to.extent(2));
    const int x = sample / channels, c = sample % channels;
    const neighbours rows(y, down, from.extent(0)), columns(x, across, from.extent(1));
    const float value = rows.mix(columns.mix(from(rows.low, columns.low, c), from(rows.low, columns.high, c)),
                                 columns.mix(from(rows.high, columns.low, c), from(rows.high, columns.high, c)));
    to(y, x, c) = static_cast<Sample>(std::is_integral_v<Sample> ? value + 0.5F : value);
  }
};

template <class Sample>
void resize(const par::view<const Sample, 3>& from, const par::view<Sample, 3>& to) {
  const auto scale = [&](int axis) {
    return static_cast<double>(from.extent(axis)) / static_cast<double>(to.extent(axis));
  };
  par::for_each(par::ndrange(to.extent(0), to.extent(1) * to.extent(2)), resizer<Sample>{scale(0), scale(1)}, from, to);
}
