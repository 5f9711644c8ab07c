#include "core/assertion.hpp"

#include "core/text.hpp"

#include <par/assert.hpp>

namespace par::detail {

std::string assertion_text(const char* condition, const char* text, const char* file, int line) {
  return detail::text("par: ", text, *text != '\0' ? ": " : "", "PAR_ASSERT(", condition, ") failed at ", file, ':',
                      line);
}

std::string loop_position_text(std::span<const index_t> index, const std::string& place) {
  return text("\n  at index ", index_text(index), " of the loop at ", place);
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

void throw_assertion(const char* condition, const char* text, const char* file, int line) {
  throw body_fault(assertion_text(condition, text, file, line));
}

}  // namespace par::detail
