#include "base/text.hpp"

#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/error.hpp>

namespace par::detail {

void refuse_key(index_t position, index_t key, index_t count) {
  throw error(text("par: key ", position, " of group_by is ", key, ", and there are ", count,
                   " groups, from 0; give a larger count, or leave it out to group by any keys"));
}

void refuse_scan_space(const index_space& space, const index_space& shape) {
  throw error(text("par: a scan's space, of shape ", shape_text(space), ", reaches outside its array, of shape ",
                   shape_text(shape), "; write par::along(axis, u.shape())"));
}

void refuse_shapes(const char* operation, const index_space& one, const index_space& other) {
  throw error(text("par: ", operation, " needs arrays of one shape, but has ", shape_text(one), " and ",
                   shape_text(other), "; slice() the longer one"));
}

}  // namespace par::detail
