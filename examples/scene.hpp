// The shapes and materials of path_tracer.cpp: ordinary classes, with PAR_FN on what a loop calls.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <par/shared_ptr.hpp>
#include <utility>

struct point : std::array<float, 3> {};

PAR_FN inline point operator+(const point& a, const point& b) { return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}}; }
PAR_FN inline point operator*(float scale, const point& a) { return {{scale * a[0], scale * a[1], scale * a[2]}}; }
PAR_FN inline float dot(const point& a, const point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
PAR_FN inline point unit(const point& a) { return 1 / std::sqrt(dot(a, a) + 1e-20F) * a; }

/// It was a thread_local generator.
PAR_FN inline float random_share() { return par::this_rng().uniform<float>(); }

PAR_FN inline point random_direction() {
  const float height = 2 * random_share() - 1, angle = 6.2831853F * random_share(),
              radius = std::sqrt(1 - height * height);
  return {{radius * std::cos(angle), height, radius * std::sin(angle)}};
}

/// Its direction has length 1.
struct ray {
  point origin, direction;
};

struct material {
  explicit material(float brightness) : brightness(brightness) {}
  virtual ~material() = default;
  PAR_FN virtual point bounce(const point& arriving, const point& normal) const = 0;

  float brightness;
};

struct matte final : material {
  using material::material;
  PAR_FN point bounce(const point& /*arriving*/, const point& normal) const override {
    return unit(normal + random_direction());
  }
};

struct mirror final : material {
  explicit mirror(float blur) : material(0.9F), blur(blur) {}
  PAR_FN point bounce(const point& arriving, const point& normal) const override {
    return unit(arriving + -2 * dot(arriving, normal) * normal + blur * random_direction());
  }

  float blur;
};

struct hit {
  /// A ray that leaves a surface must not meet it again at once.
  static constexpr float shortest = 1e-3F;

  float distance = 1e30F;
  point normal{};
  par::shared_ptr<material> finish;
};

struct box {
  point low, high;

  PAR_FN bool is_met(const ray& path, float farthest) const {
    float nearest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const float step = 1 / path.direction[axis];
      const float one = (low[axis] - path.origin[axis]) * step, other = (high[axis] - path.origin[axis]) * step;
      nearest = std::max(nearest, std::min(one, other));
      farthest = std::min(farthest, std::max(one, other));
    }
    return nearest <= farthest;
  }
};

struct shape {
  explicit shape(const box& bounds) : bounds(bounds) {}
  virtual ~shape() = default;
  /// Replaces `nearest` if the ray meets this shape sooner.
  PAR_FN virtual void meet(const ray& path, hit& nearest) const = 0;

  box bounds;
};

struct ball final : shape {
  ball(const point& centre, float radius, par::shared_ptr<material> finish)
      : shape({centre + -radius * point{{1, 1, 1}}, centre + radius * point{{1, 1, 1}}}),
        centre(centre),
        radius(radius),
        finish(std::move(finish)) {}

  PAR_FN void meet(const ray& path, hit& nearest) const override {
    const point from_centre = path.origin + -1 * centre;
    const float along = -dot(from_centre, path.direction),
                inside = along * along + radius * radius - dot(from_centre, from_centre);
    if (inside < 0) return;
    const float distance = along - std::sqrt(inside);
    if (distance > hit::shortest && distance < nearest.distance)
      nearest = {distance, 1 / radius * (from_centre + distance * path.direction), finish};
  }

  point centre;
  float radius;
  par::shared_ptr<material> finish;
};

struct ground final : shape {
  explicit ground(par::shared_ptr<material> finish)
      : shape({{{-1e4F, -1, -1e4F}}, {{1e4F, 0, 1e4F}}}), finish(std::move(finish)) {}

  PAR_FN void meet(const ray& path, hit& nearest) const override {
    const float distance = -path.origin[1] / path.direction[1];
    if (distance > hit::shortest && distance < nearest.distance) nearest = {distance, {{0, 1, 0}}, finish};
  }

  par::shared_ptr<material> finish;
};

/// A node of the bounding-volume tree.
struct pair_of_shapes final : shape {
  pair_of_shapes(par::shared_ptr<shape> first, par::shared_ptr<shape> second)
      : shape(first->bounds), first(std::move(first)), second(std::move(second)) {
    for (int axis = 0; axis < 3; ++axis) {
      bounds.low[axis] = std::min(bounds.low[axis], this->second->bounds.low[axis]);
      bounds.high[axis] = std::max(bounds.high[axis], this->second->bounds.high[axis]);
    }
  }

  PAR_FN void meet(const ray& path, hit& nearest) const override {
    if (!bounds.is_met(path, nearest.distance)) return;
    first->meet(path, nearest);
    second->meet(path, nearest);
  }

  par::shared_ptr<shape> first, second;
};
