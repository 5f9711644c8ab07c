// Eigen's fixed-size types as elements and captures.
#include <par/eigen.hpp>

#include "support/support.hpp"

namespace eigen {

static_assert(par::element<Eigen::Matrix4d> && !par::element<Eigen::VectorXf>);

TEST_CASE("Eigen's fixed-size types are elements, and may be captured") {
  par::vector<Eigen::Vector3d> points(100, Eigen::Vector3d(1, 2, 3));
  const par::array<Eigen::Vector3d> turned(100);
  const Eigen::Matrix3d scale = Eigen::Vector3d(2, 3, 4).asDiagonal();
  par::for_each(
      100, [=] __device__(int i, par::view<Eigen::Vector3d> all) { turned[i] = scale * all[i], all[i].x() = i; },
      points);
  CHECK((turned.get(99) == Eigen::Vector3d(2, 6, 12) && points[99] == Eigen::Vector3d(99, 2, 3)));
}

}  // namespace eigen
