// Pieces of messages.
#pragma once

#include <par/detail/base/refuse.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <locale>
#include <source_location>
#include <span>
#include <sstream>
#include <string>

namespace par::detail {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

/// "1.5 GiB"
std::string bytes_text(std::size_t bytes);
/// "1.25 ms"
std::string duration_text(double seconds);
/// "main.cpp:12"
std::string place_text(const std::source_location& where);
/// "7" for one axis, "(3, 4)" for more
std::string index_text(std::span<const index_t> index);
/// "3 x 4"
std::string shape_text(std::span<const index_t> extents);
std::string shape_text(const index_space& shape);

/// Inside a catch: throws the same kind of par::error with a line added, and out_of_memory for a std::bad_alloc.
/// Others go on unchanged.
[[noreturn]] void rethrow_while(const std::string& doing);

}  // namespace par::detail
