// Files as arrays.
#pragma once

#include <par/detail/memory/outside_memory.hpp>
#include <par/space.hpp>
#include <par/view.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace par {
namespace detail {

/// A string or a std::filesystem::path. Including that header would slow every program's compilation.
struct file_name {
  template <std::convertible_to<std::string_view> Text>
  file_name(const Text& name) : narrow(std::string_view(name)) {}

  template <class Path>
    requires requires(const Path& path) { path.native(); }
  file_name(const Path& path) {
    if constexpr (std::same_as<typename Path::value_type, wchar_t>) {
      wide = path.native();
    } else {
      narrow = path.native();
    }
  }

  std::string narrow;
  std::wstring wide;
};

struct file_elements {
  reference first;
  index_t count;
};

/// All of the file if `part` is null.
file_elements open_file(const file_name& name, const range* part, std::size_t element_size, bool writable);
reference make_file(const file_name& name, const index_space& shape, std::size_t element_size);

template <class T>
view<T> view_of_file(const file_name& path, const range* part) {
  const auto [first, count] = open_file(path, part, sizeof(T), !std::is_const_v<T>);
  return {adopt_t{}, first, {{{count}}, {{1}}}};
}

}  // namespace detail

/// A file's bytes as elements, read-only if `T` is const. The results are on disk after flush(), and in the file
/// once the last handle is gone.
template <class T>
view<T> map_file(const detail::file_name& path) {
  return detail::view_of_file<T>(path, nullptr);
}

/// Only those elements, so that a loop moves no others.
template <class T>
view<T> map_file(const detail::file_name& path, const range& elements) {
  return detail::view_of_file<T>(path, &elements);
}

/// Makes a file of zeros and maps it. It never replaces a file.
template <class T, int Rank>
[[nodiscard]] view<T, Rank> create_file(const detail::file_name& path, const ndrange<Rank>& shape) {
  static_assert(!std::is_const_v<T>, "par: a new file holds only zeros, so create_file needs a writable element type");
  const auto packed = detail::packed_geometry<T>(shape);
  return {detail::adopt_t{}, detail::make_file(path, detail::erase_rank(shape), sizeof(T)), packed};
}

template <class T, detail::integer Count>
[[nodiscard]] view<T> create_file(const detail::file_name& path, Count count) {
  return par::create_file<T>(path, ndrange<1>(count));
}

}  // namespace par
