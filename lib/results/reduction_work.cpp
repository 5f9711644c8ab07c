#include "results/reduction_work.hpp"

#include "core/failures.hpp"
#include "core/launch.hpp"
#include "core/text.hpp"
#include "core/thread_state.hpp"
#include "gpu/shape.hpp"

#include <algorithm>

namespace par::detail {
namespace {

/// A search looks at this much first, and then at four times more each time. On a GPU, less would take no less time.
index_t first_look(const queue& on) { return on.device().facts.gpu ? index_t{1} << 22 : index_t{1} << 12; }

}  // namespace

void reduction_work::run_and_wait(queue& on) {
  if (on.device().facts.gpu) return run_and_wait_on_gpu(on);
  submit_to(on, *this);
  if (on.with_memory() == nullptr) return;
  on.wait();
  throw_failure_behind({&on, on.next_sequence() - 1});
}

void launch_reduction(const task& what, const reduction_code& code, const index_space& space, void* value) {
  if (mode.barred != host_bar::none) {
    require_host_access(text("the reduction at ", place_text(what.where)),
                        "Add the values up in a plain for loop there, or make the reduction before the loop");
  }
  const index_t size = space.size();
  if (size == 0) return;
  queue& on = queue_for(what, this_thread().current_queue());
  if (code.is_final == nullptr) return reduction_work(what, code, space, space, value).run_and_wait(on);

  const range& outermost = space.axes[0];
  index_t count = std::max<index_t>(first_look(on) / (size / outermost.size()), 1);
  for (index_t done = 0; done < outermost.size() && !code.is_final(value);) {
    const index_t left = outermost.size() - done;
    if (count > left / 4) count = left;
    index_space part = space;
    part.axes[0] = gpu::part_of(outermost, done, count);
    reduction_work(what, code, space, part, value).run_and_wait(on);
    done += count;
    if (count < left) count *= 4;
  }
}

}  // namespace par::detail
