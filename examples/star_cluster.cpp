// A particle simulation as an ordinary class. The port changes its vectors' type, marks its functions, and replaces the
// loops.
//   star_cluster [stars] [steps]
#include <cmath>
#include <functional>
#include <iostream>
#include <par/par.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

/// Stars that attract each other in a plane. `Vector` is std::vector or par::vector.
template <class Vector>
class cluster {
 public:
  explicit cluster(int stars) {
    par::rng random(1);
    for (int k = 0; k < stars; ++k) add(random.uniform<float>() - 0.5F, random.uniform<float>() - 0.5F);
  }

  void add(float x, float y) {
    x_.push_back(x), y_.push_back(y);
    vx_.push_back(-y), vy_.push_back(x);
  }

  void step_with_threads() {
    in_chunks(size(), [this](int /*thread*/, int begin, int end) {
      for (int i = begin; i < end; ++i) accelerate(i);
    });
    in_chunks(size(), [this](int /*thread*/, int begin, int end) {
      for (int i = begin; i < end; ++i) move(i);
    });
  }

  void step_with_par() {
    par::for_each(size(), par::fn<&cluster::accelerate>, std::ref(*this));
    par::for_each(size(), par::fn<&cluster::move>, std::ref(*this));
  }

  double mean_radius() const {
    double total = 0;
    for (int i = 0; i < size(); ++i) total += std::hypot(x_[i], y_[i]);
    return total / size();
  }

  PAR_FN void accelerate(int i) {
    float ax = 0, ay = 0;
    for (int j = 0; j < size(); ++j) {
      const float dx = x_[j] - x_[i], dy = y_[j] - y_[i], squared = dx * dx + dy * dy + softening_;
      const float pull = 1 / (squared * std::sqrt(squared));
      ax += dx * pull, ay += dy * pull;
    }
    vx_[i] += dt_ * ax / static_cast<float>(size());
    vy_[i] += dt_ * ay / static_cast<float>(size());
  }

  PAR_FN void move(int i) { x_[i] += dt_ * vx_[i], y_[i] += dt_ * vy_[i]; }

 private:
  PAR_FN int size() const { return static_cast<int>(x_.size()); }

  Vector x_, y_, vx_, vy_;
  float dt_ = 0.01F, softening_ = 0.01F;
};

int main(int argc, char** argv) {
  const int stars = number_argument(argc, argv, 1, "the number of stars", 8000);
  const int steps = number_argument(argc, argv, 2, "the number of steps", 10);
  return verdict_of([&] {
    double threaded = 0, ported = 0;
    std::cout << stars << " stars, " << steps << " steps, copies included\n";
    time_both(
        [&] {
          cluster<std::vector<float>> all(stars);
          for (int step = 0; step < steps; ++step) all.step_with_threads();
          threaded = all.mean_radius();
        },
        [&] {
          cluster<par::vector<float>> all(stars);
          for (int step = 0; step < steps; ++step) all.step_with_par();
          ported = all.mean_radius();
        });
    std::cout << "mean radius " << ported << '\n';
    return std::abs(ported - threaded) < 1e-4 * threaded;
  });
}
