// Eigen's fixed-size types as elements, arguments and captures.
#pragma once

#include <par/detail/launch/body_checks.hpp>
#include <par/element.hpp>

#include <type_traits>

// Eigen 3.4 marks its defaulted functions for the GPU, which nvcc says is needless.
#ifdef __NVCC__
#pragma nv_diag_suppress 20012
#endif
#include <Eigen/Core>
#include <Eigen/Geometry>

namespace par {
namespace detail {

/// Eigen keeps a matrix on the heap unless it has a largest size.
template <class Scalar, int MostRows, int MostColumns>
inline constexpr bool has_fixed_storage =
    MostRows != Eigen::Dynamic && MostColumns != Eigen::Dynamic && copyable_as_bytes<Scalar>;

// Nothing shows what a lambda has captured, so any lambda may hold a matrix.
template <class T>
  requires std::is_class_v<T> && (!std::is_default_constructible_v<T>)
inline constexpr bool copy_may_throw<T> = true;

}  // namespace detail

template <class Scalar, int Rows, int Columns, int Options, int MostRows, int MostColumns>
inline constexpr bool copyable_as_bytes<Eigen::Matrix<Scalar, Rows, Columns, Options, MostRows, MostColumns>> =
    detail::has_fixed_storage<Scalar, MostRows, MostColumns>;
template <class Scalar, int Rows, int Columns, int Options, int MostRows, int MostColumns>
inline constexpr bool copyable_as_bytes<Eigen::Array<Scalar, Rows, Columns, Options, MostRows, MostColumns>> =
    detail::has_fixed_storage<Scalar, MostRows, MostColumns>;
template <class Scalar, int Options>
inline constexpr bool copyable_as_bytes<Eigen::Quaternion<Scalar, Options>> = copyable_as_bytes<Scalar>;
template <class Scalar, int Dimensions, int Mode, int Options>
inline constexpr bool copyable_as_bytes<Eigen::Transform<Scalar, Dimensions, Mode, Options>> =
    copyable_as_bytes<Scalar>;

template <class Scalar, int Rows, int Columns, int Options, int MostRows, int MostColumns>
inline constexpr bool pointer_free<Eigen::Matrix<Scalar, Rows, Columns, Options, MostRows, MostColumns>> =
    pointer_free<Scalar> && detail::has_fixed_storage<Scalar, MostRows, MostColumns>;
template <class Scalar, int Rows, int Columns, int Options, int MostRows, int MostColumns>
inline constexpr bool pointer_free<Eigen::Array<Scalar, Rows, Columns, Options, MostRows, MostColumns>> =
    pointer_free<Scalar> && detail::has_fixed_storage<Scalar, MostRows, MostColumns>;
template <class Scalar, int Options>
inline constexpr bool pointer_free<Eigen::Quaternion<Scalar, Options>> = pointer_free<Scalar>;

}  // namespace par
