// OpenCV's matrices as views, and arrays as OpenCV's matrices. Link opencv_core.
#pragma once

#include <par/complex.hpp>
#include <par/detail/memory/outside_memory.hpp>
#include <par/half.hpp>
#include <par/par.hpp>

#include <array>
#include <climits>
#include <cstdint>
#include <memory>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <string>
#include <type_traits>

namespace par {

/// OpenCV's number for an element type, or -1.
/// Specialise it for your own pixels: `template <> inline constexpr int par::opencv_type<bgr> = CV_8UC3;`
template <class T>
inline constexpr int opencv_type = std::is_same_v<T, std::uint8_t>    ? CV_8U
                                   : std::is_same_v<T, std::int8_t>   ? CV_8S
                                   : std::is_same_v<T, std::uint16_t> ? CV_16U
                                   : std::is_same_v<T, std::int16_t>  ? CV_16S
                                   : std::is_same_v<T, std::int32_t>  ? CV_32S
                                   : std::is_same_v<T, half>          ? CV_16F
                                   : std::is_same_v<T, float>         ? CV_32F
                                   : std::is_same_v<T, double>        ? CV_64F
                                                                      : -1;

template <class T, std::size_t Count>
inline constexpr int opencv_type<std::array<T, Count>> =
    opencv_type<T> < 0 ? -1 : CV_MAKETYPE(opencv_type<T>, CV_MAT_CN(opencv_type<T>) * static_cast<int>(Count));

template <class T>
inline constexpr int opencv_type<complex<T>> = opencv_type<std::array<T, 2>>;

namespace detail {

PAR_DETAIL_RULE(opencv_has_type,
                "par: OpenCV has no such element type. For a pixel use std::array<std::uint8_t, 3> and not "
                "cv::Vec3b, or specialise par::opencv_type for your struct")

template <class T, int Rank>
constexpr int checked_opencv_type() {
  constexpr int type = opencv_type<std::remove_const_t<T>>;
  opencv_has_type<(type >= 0)>();
  static_assert(type < 0 || CV_ELEM_SIZE(type) == sizeof(T),
                "par: this par::opencv_type has another size than its type");
  static_assert(Rank == 2 || (Rank == 3 && (type < 0 || CV_MAT_CN(type) == 1)),
                "par: an image has two axes of pixels, or three of numbers, with the channels last");
  return type;
}

template <class T, int Rank, class Matrix>
view<T, Rank> borrow_image(const Matrix& image, std::size_t pitch, side where, keeper owner) {
  constexpr int type = checked_opencv_type<T, Rank>();
  if (!image.empty() && (Rank == 2 ? image.type() : image.depth()) != type) {
    throw error("par: the matrix holds " + cv::typeToString(image.type()) + ", and the view asks for " +
                cv::typeToString(type) + ". Take a pixel as std::array<T, channels>, or give the channels an axis " +
                "of their own with from_mat<T, 3>; convertTo changes the depth");
  }
  T* const first = reinterpret_cast<T*>(image.data);
  const auto with_shape = [&](auto... channels) {
    return borrow_pitched(first, ndrange(image.rows, image.cols, channels...), to_index(pitch), where, owner);
  };
  if constexpr (Rank == 2) {
    return with_shape();
  } else {
    return with_shape(image.channels());
  }
}

struct image_header {
  int rows, columns, type;
  std::size_t pitch;
};

template <class T, int Rank>
image_header header_for(const view<T, Rank>& image) {
  constexpr int type = checked_opencv_type<T, Rank>();
  const index_t rows = image.extent(0), columns = image.extent(1), channels = Rank == 3 ? image.extent(Rank - 1) : 1;
  if (rows > INT_MAX || columns > INT_MAX || channels < 1 || channels > CV_CN_MAX) {
    throw error("par: OpenCV takes fewer than 2^31 rows and columns, and 1 to " + std::to_string(CV_CN_MAX) +
                " channels, which are the last of three axes");
  }
  const index_t row = columns * channels, pitch = rows > 1 ? image.stride(0) : row;
  if (!image.empty() && (!image.row(0).is_contiguous() || pitch < row)) {
    throw error("par: OpenCV needs each row's elements side by side, and this view's are not; call clone() first");
  }
  return {static_cast<int>(rows), static_cast<int>(columns),
          CV_MAKETYPE(type, CV_MAT_CN(type) * static_cast<int>(channels)), static_cast<std::size_t>(pitch) * sizeof(T)};
}

/// Makes a cv::Mat's reference count hold a handle. A matrix that needs new memory gets it from OpenCV.
class mat_holder final : public cv::MatAllocator {
 public:
  PAR_DETAIL_PER_MODULE static void attach(cv::Mat& matrix, keeper owner) {
    static const mat_holder* const holder = new mat_holder;
    auto kept = std::make_unique<keeper>(std::move(owner));
    matrix.u = new cv::UMatData(holder);
    matrix.u->data = matrix.u->origdata = matrix.data;
    matrix.u->size = static_cast<std::size_t>(matrix.dataend - matrix.datastart);
    matrix.u->userdata = kept.release();
    matrix.u->refcount = 1;
  }

  cv::UMatData* allocate(int axes, const int* sizes, int type, void* data, std::size_t* steps, cv::AccessFlag access,
                         cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(axes, sizes, type, data, steps, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag /*access*/, cv::UMatUsageFlags /*usage*/) const override {
    return data != nullptr;
  }
  void deallocate(cv::UMatData* data) const override {
    delete static_cast<keeper*>(data->userdata);
    delete data;
  }
};

}  // namespace detail

/// A matrix, or a region of one, as rows of pixels, or with `Rank` 3 as rows of pixels of channels. It is borrowed:
/// the matrix holds the results after flush(), or once the last handle is gone. The view keeps its memory alive.
template <class T, int Rank = 2>
[[nodiscard]] auto from_mat(const cv::Mat& image) {
  // Before any view is made, so that the first error is the one that helps.
  static_assert(detail::checked_opencv_type<T, Rank>() >= 0);
  if (image.dims > 2) {
    throw error("par: from_mat takes a matrix of two dimensions, and this one has " + std::to_string(image.dims) +
                "; use par::borrow on its ptr(), or reshape it");
  }
  return detail::borrow_image<T, Rank>(image, image.step[0], detail::side::host,
                                       image.u != nullptr ? std::make_shared<cv::Mat>(image) : nullptr);
}

/// The same for a matrix on the current GPU, as by borrow_device.
template <class T, int Rank = 2>
[[nodiscard]] view<T, Rank> from_gpu_mat(const cv::cuda::GpuMat& image) {
  return detail::borrow_image<T, Rank>(image, image.step, detail::side::device,
                                       std::make_shared<cv::cuda::GpuMat>(image));
}

/// The host's copy as a matrix, which keeps the array alive. Like data(), it lasts until the next loop that uses it.
template <class T, int Rank, bool Strided>
[[nodiscard]] cv::Mat to_mat(const detail::array_base<T, Rank, Strided>& values) {
  const view<T, Rank> image(values);
  const auto [rows, columns, type, pitch] = detail::header_for(image);
  if (image.empty()) return cv::Mat(rows, columns, type);
  cv::Mat matrix(rows, columns, type, const_cast<std::remove_const_t<T>*>(detail::host_address(image)), pitch);
  detail::mat_holder::attach(matrix, std::make_shared<view<T, Rank>>(image));
  return matrix;
}

/// The current GPU's copy as a matrix, as by device_data(). Keep the array alive while the matrix is in use.
template <class T, int Rank, bool Strided>
[[nodiscard]] cv::cuda::GpuMat to_gpu_mat(const detail::array_base<T, Rank, Strided>& values) {
  const view<T, Rank> image(values);
  const auto [rows, columns, type, pitch] = detail::header_for(image);
  if (detail::definite_device().vendor() != "NVIDIA") {
    throw no_device("par: a cv::cuda::GpuMat needs an NVIDIA GPU, but the current device is " + current_device().id() +
                    "; use par::to_mat");
  }
  return {rows, columns, type, const_cast<std::remove_const_t<T>*>(detail::device_address(image)), pitch};
}

}  // namespace par
