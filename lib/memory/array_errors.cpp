// The errors for a bad index, slice, reshape or copy.
#include "base/assertion.hpp"
#include "base/text.hpp"

#include <par/detail/memory/storage.hpp>
#include <par/error.hpp>

namespace par::detail {
namespace {

std::string noun_of(reference array) { return has_control(array) ? array.owner->noun() : array_noun({}); }

std::string array_text(reference array, const layout& shape) {
  return text(noun_of(array), " of size ", shape_text(std::span(shape.extent).first(shape.rank)));
}

}  // namespace

std::string control::noun() const { return array_noun(name()); }

void refuse_index(reference array, const layout& shape, int axis, index_t index) {
  fail(bounds_text(noun_of(array), std::span(shape.extent).first(shape.rank), axis, index));
}

void refuse_slice(reference array, const layout& shape, index_t first, index_t last, index_t step) {
  fail(text("par: slice(", first, ", ", last, step != 1 ? text(", ", step) : "", ") does not fit ",
            array_text(array, shape), "; it needs 0 <= first <= last <= ", shape.extent[0], " and a positive step"));
}

void refuse_slice(reference array, const layout& shape, int axis, const range& along) {
  fail(text("par: range(", along.first(), ", ", along.last(), along.step() != 1 ? text(", ", along.step()) : "",
            ") does not fit axis ", axis, " of ", array_text(array, shape), "; it has to lead from its first index ",
            "towards its last, inside 0 to ", shape.extent[axis]));
}

void refuse_reshape(reference array, const layout& shape, const index_space& wanted) {
  fail(text("par: ", array_text(array, shape), " cannot be reshaped to ", shape_text(wanted),
            "; the number of elements must stay the same"));
}

void refuse_strided(reference array, const layout& shape, const char* operation) {
  fail(text("par: ", operation, " needs elements without gaps, and this view of ", array_text(array, shape),
            " is strided; call clone() first"));
}

void refuse_copy(const index_space& from, const index_space& to) {
  fail(text("par: cannot copy size ", shape_text(from), " into size ", shape_text(to),
            "; slice or reshape one of them to match"));
}

}  // namespace par::detail
