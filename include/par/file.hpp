// Files as arrays.
#pragma once

#include <par/detail/outside_memory.hpp>
#include <par/space.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <filesystem>
#include <type_traits>

namespace par {
namespace detail {

struct file_elements {
  reference first;
  index_t count;
};

/// All of the file if `part` is null.
file_elements open_file(const std::filesystem::path& path, const range* part, std::size_t element_size, bool writable);
reference make_file(const std::filesystem::path& path, const index_space& shape, std::size_t element_size);

template <class T>
view<T> view_of_file(const std::filesystem::path& path, const range* part) {
  const auto [first, count] = open_file(path, part, sizeof(T), !std::is_const_v<T>);
  return {adopt_t{}, first, {{{count}}, {{1}}}};
}

}  // namespace detail

/// A file's bytes as elements, read-only if `T` is const. The results are on disk after flush(), and in the file
/// once the last handle is gone.
template <class T>
[[nodiscard]] view<T> map_file(const std::filesystem::path& path) {
  return detail::view_of_file<T>(path, nullptr);
}

/// Only those elements, so that a loop moves no others.
template <class T>
[[nodiscard]] view<T> map_file(const std::filesystem::path& path, const range& elements) {
  return detail::view_of_file<T>(path, &elements);
}

/// Makes a file of zeros and maps it. It never replaces a file.
template <class T, int Rank>
[[nodiscard]] view<T, Rank> create_file(const std::filesystem::path& path, const ndrange<Rank>& shape) {
  static_assert(!std::is_const_v<T>, "par: a new file holds only zeros, so create_file needs a writable element type");
  const auto packed = detail::packed_geometry<T>(shape);
  return {detail::adopt_t{}, detail::make_file(path, detail::erase_rank(shape), sizeof(T)), packed};
}

template <class T, detail::integer Count>
[[nodiscard]] view<T> create_file(const std::filesystem::path& path, Count count) {
  return par::create_file<T>(path, ndrange<1>(count));
}

}  // namespace par
