#include "core/assertion.hpp"

#include "core/text.hpp"

#include <par/assert.hpp>

#include <array>

namespace par::detail {

std::string assertion_text(const char* condition, const char* text, const char* file, int line) {
  return detail::text("par: ", text, *text != '\0' ? ": " : "", "PAR_ASSERT(", condition, ") failed at ", file, ':',
                      line);
}

std::string loop_position_text(std::span<const index_t> index, const std::string& place) {
  return text("\n  at index ", index_text(index), " of the loop at ", place);
}

std::string array_noun(const std::string& name) { return name.empty() ? "an array" : text("array \"", name, '"'); }

std::string bounds_text(const std::string& noun, std::span<const index_t> extents, int axis, index_t index) {
  return text("par: index ", index, extents.size() > 1 ? text(" on axis ", axis) : "", " is out of bounds for ", noun,
              " of size ", shape_text(extents), "; it must be at least 0 and below ", extents[axis],
              ". Guard the access with an if, or check the sizes");
}

std::string coordinates_text(xyz<int> at, xyz<int> among) {
  const std::array<index_t, 3> all{at.x, at.y, at.z};
  const std::size_t flat_axes = among.y > 1 ? 2 : 1;
  return index_text(std::span(all).first(among.z > 1 ? 3 : flat_axes));
}

std::string kernel_position_text(const thread_place& at, const std::string& place) {
  return text("\n  in thread ", coordinates_text(at.thread_idx, at.block_dim), " of block ",
              coordinates_text(at.block_idx, at.grid_dim), " of the kernel at ", place);
}

std::exception_ptr located_failure(const std::string& position) {
  try {
    throw;
  } catch (const body_fault& fault) {
    return std::make_exception_ptr(kernel_error(fault.what() + position));
  } catch (...) {
    return std::current_exception();
  }
}

std::exception_ptr located_failure(const index_space& space, index_t position, const std::source_location& where) {
  std::array<index_t, max_rank> index{};
  space.index_at(position, index.data());
  return located_failure(loop_position_text(std::span(index).first(space.rank), place_text(where)));
}

void throw_assertion(const char* condition, const char* text, const char* file, int line) {
  throw body_fault(assertion_text(condition, text, file, line));
}

}  // namespace par::detail
