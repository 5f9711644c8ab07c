#include "base/text.hpp"

#include "os/os.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <iomanip>
#include <typeinfo>

namespace par::detail {
namespace {

std::string joined(std::span<const index_t> numbers, const char* between) {
  std::string all;
  for (const index_t number : numbers) all += text(all.empty() ? "" : between, number);
  return all;
}

}  // namespace

std::string bytes_text(std::size_t bytes) {
  if (bytes < 1024) return text(bytes, bytes == 1 ? " byte" : " bytes");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  while (amount >= 1024) {
    amount /= 1024;
    ++unit;
  }
  return text(std::setprecision(amount < 1000 ? 3 : 4), amount, ' ', units.at(unit));
}

std::string duration_text(double seconds) {
  if (seconds >= 1) return text(std::fixed, std::setprecision(2), seconds, " s");
  if (seconds >= 1e-3) return text(std::fixed, std::setprecision(2), seconds * 1e3, " ms");
  return text(std::fixed, std::setprecision(1), seconds * 1e6, " us");
}

std::string place_text(const std::source_location& where) { return text(where.file_name(), ':', where.line()); }

std::string index_text(std::span<const index_t> index) {
  return index.size() == 1 ? text(index[0]) : text('(', joined(index, ", "), ')');
}

std::string shape_text(std::span<const index_t> extents) { return joined(extents, " x "); }

std::string shape_text(const index_space& shape) {
  std::array<index_t, max_rank> extents{};
  for (int axis = 0; axis < shape.rank; ++axis) {
    const range& along = shape.axes[axis];
    extents.at(axis) = along.first() == 0 && along.step() == 1 ? along.last() : along.size();
  }
  return shape_text(std::span(extents).first(shape.rank));
}

void rethrow_while(const std::string& doing) {
  try {
    throw;
  } catch (const error& cause) {
    const std::string message = text(cause.what(), "\n  while ", doing);
    if (typeid(cause) == typeid(out_of_memory)) throw out_of_memory(message);
    if (typeid(cause) == typeid(no_device)) throw no_device(message);
    if (typeid(cause) == typeid(error)) throw error(message);
    throw;
  } catch (const std::bad_alloc&) {
    throw out_of_memory(text("par: out of host memory. Check the sizes, or work in parts\n  while ", doing));
  }
}

void refuse_host_memory(std::size_t bytes) {
  throw out_of_memory(text("par: out of host memory: ", bytes_text(bytes), " wanted, ",
                           bytes_text(os::memory_total() - std::min(os::memory_total(), os::memory_available())),
                           " held by all programs, ", bytes_text(os::memory_available()),
                           " free. Check the array's size, or work on it in parts"));
}

}  // namespace par::detail
