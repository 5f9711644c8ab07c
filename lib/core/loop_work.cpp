#include "core/loop_work.hpp"

#include "core/launch.hpp"
#include "core/text.hpp"

#include <par/error.hpp>

namespace par::detail {

void check_indices(const index_space& space, const signature& body, const std::source_location& where) {
  for (int axis = 0; axis < space.rank; ++axis) {
    const range& along = space.axes[axis];
    if (along.size() == 0) continue;
    for (const index_t end : {along.first(), along[along.size() - 1]}) {
      if (end >= body.lowest[axis] && end <= body.highest[axis]) continue;
      throw error(text("par: the loop at ", place_text(where), " reaches index ", end,
                       space.rank > 1 ? text(" on axis ", axis) : "", ", but the body's parameter holds only ",
                       body.lowest[axis], " to ", body.highest[axis], "; make it a par::index_t"));
    }
  }
}

void launch_loop(const task& what, const loop_code& code, const index_space& space) {
  const loop_work job(what, code, space);
  if (job.size() > 0) submit(job);
}

}  // namespace par::detail
