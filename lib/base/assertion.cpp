#include "base/assertion.hpp"

#include "base/text.hpp"

#include <par/detail/base/mode.hpp>

#include <array>
#include <vector>

namespace par::detail {

PAR_DETAIL_PLAIN_THREAD_LOCAL thread_mode mode;
constinit host_guard simulation;

std::string assertion_text(const char* condition, const char* text, const char* file, int line) {
  return detail::text("par: ", text, *text != '\0' ? ": " : "", "PAR_ASSERT(", condition, ") failed at ", file, ':',
                      line);
}

std::string loop_position_text(std::span<const index_t> index, const std::string& place) {
  return text(index.empty() ? "\n  in" : text("\n  at index ", index_text(index), " of"), " the loop at ", place);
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

std::string positions_text(const index_space& space, index_t first, index_t last, const std::source_location& where) {
  const auto index_at = [&](index_t position) {
    std::vector<index_t> index(space.rank);
    space.index_at(position, index.data());
    return index;
  };
  if (first == last) return loop_position_text(index_at(first), place_text(where));
  return text("\n  at an index from ", index_text(index_at(first)), " to ", index_text(index_at(last)),
              " of the loop at ", place_text(where), "; under noexcept, only the simulator or a GPU can say which");
}

void fail(const std::string& message) {
  if (is_simulating() || mode.in_host_body) throw body_fault(message);
  throw error(message);
}

void throw_assertion(const char* condition, const char* text, const char* file, int line) {
  throw body_fault(assertion_text(condition, text, file, line));
}

}  // namespace par::detail
