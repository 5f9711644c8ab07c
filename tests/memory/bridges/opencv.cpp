#include <par/opencv.hpp>
// After the bridge, which has to compile alone.
#include <opencv2/imgproc.hpp>

#include "../../../examples/photo/resize.hpp"
#include "memory/kinds.hpp"

namespace with_opencv {
struct bgr {
  std::uint8_t b, g, r;
};
}  // namespace with_opencv

template <>
inline constexpr int par::opencv_type<with_opencv::bgr> = CV_8UC3;

namespace with_opencv {

using sample = std::uint8_t;

cv::Mat noise(int rows, int columns) {
  cv::setNumThreads(0);
  cv::Mat image(rows, columns, CV_8UC3);
  cv::RNG(8).fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

void clear_green(const par::view<bgr, 2>& image) {
  par::for_each(image.shape(), [=] __device__(int y, int x) { image(y, x).g = 0; });
}

TEST_CASE("a matrix, a region of it and padded rows get a loop's results, and nothing around them changes") {
  const cv::Mat frame = noise(9, 11), wanted = frame.clone();
  const std::array<cv::Mat (*)(const cv::Mat&), 3> parts{
      [](const cv::Mat& whole) { return whole(cv::Rect(2, 1, 5, 3)); },
      [](const cv::Mat& whole) { return cv::Mat(3, 4, CV_8UC3, whole.data + 150, 16); },
      [](const cv::Mat& whole) { return whole; }};
  for (const auto part_of : parts) {
    clear_green(par::from_mat<bgr>(part_of(frame)));
    part_of(wanted).forEach<cv::Vec3b>([](cv::Vec3b& pixel, const int*) { pixel[1] = 0; });
    CHECK(cv::norm(frame, wanted, cv::NORM_INF) == 0);
    CHECK(&par::from_mat<sample, 3>(part_of(frame))(2, 3, 1) == part_of(frame).ptr(2, 3) + 1);
  }
}

TEST_CASE("a wrong element type names both") {
  const cv::Mat frame = noise(2, 2);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::from_mat<sample>(frame)); }),
             mentions("CV_8UC3") && mentions("CV_8UC1"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::from_mat<float, 3>(frame)); }), mentions("CV_32FC1"));
  CHECK_THAT(failure_of([] { static_cast<void>(par::from_mat<float>(cv::Mat(std::vector{2, 2, 2}, CV_32F))); }),
             mentions("two dimensions"));
  CHECK(par::from_mat<const std::array<sample, 3>>(frame)(1, 1)[2] == frame.at<cv::Vec3b>(1, 1)[2]);
  CHECK(par::from_mat<bgr>(cv::Mat()).empty());
}

TEST_CASE("each side keeps the other's memory alive") {
  const auto values = par::from_mat<int>(cv::Mat(2, 3, CV_32S, cv::Scalar(4)));
  add(values, values);
  cv::Mat total;
  {
    const par::array<int, 2> gone(2, 3);
    add(gone, values);
    total = par::to_mat(gone);
    CHECK(total.ptr<int>() == gone.data());
  }
  CHECK(cv::sum(total)[0] == 60);
  total.create(50, 50, CV_64F);
  CHECK(cv::sum(total.setTo(1))[0] == 2500);
}

TEST_CASE("OpenCV writes into an array, by rows that may have gaps") {
  const par::array<int, 2> a(4, 2);
  par::to_mat(a.slice(0, 4, 2)).setTo(5);
  add(a, a);
  CHECK(a.to_vector() == std::vector{11, 11, 1, 1, 11, 11, 1, 1});
  CHECK(par::to_mat(par::array<par::half, 3>(2, 2, 4)).type() == CV_16FC4);
  CHECK(par::to_mat(par::array<float, 2>(0, 3)).empty());
  CHECK_THAT(failure_of([&] { static_cast<void>(par::to_mat(a.transposed())); }), mentions("clone()"));
}

TEST_CASE("a GpuMat has the device's address, and needs NVIDIA's GPU") {
  const par::array<int, 2> a(3, 4);
  if (par::current_device().vendor() != "NVIDIA") {
    CHECK_THAT(failure_of<par::no_device>([&] { static_cast<void>(par::to_gpu_mat(a)); }), mentions("par::to_mat"));
    return;
  }
  const cv::cuda::GpuMat matrix = par::to_gpu_mat(a);
  CHECK(reinterpret_cast<int*>(matrix.data) == a.device_data());
  const auto region = par::from_gpu_mat<int>(matrix(cv::Rect(1, 1, 2, 1)));
  CHECK(bytes_moved_by([&] { add(region, region); }) == 0);
  CHECK(a.to_vector() == std::vector{0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0});
}

TEST_CASE("the example's resize is within one level of OpenCV's") {
  const cv::Mat frame = noise(108, 192);
  for (const cv::Size& size : {cv::Size(30, 30), cv::Size(1, 1), cv::Size(211, 130)}) {
    cv::Mat wanted;
    cv::resize(frame, wanted, size);
    const auto small = par::empty<sample>(size.height, size.width, 3);
    resize<sample>(par::from_mat<const sample, 3>(frame), small);
    CHECK(cv::norm(par::to_mat(small), wanted, cv::NORM_INF) <= 1);
  }
}

}  // namespace with_opencv
