// host error: use std::array<std::uint8_t, 3> and not cv::Vec3b
#include <par/opencv.hpp>

auto pixels = par::from_mat<cv::Vec3b>(cv::Mat());
