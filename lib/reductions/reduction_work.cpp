#include "reductions/reduction_work.hpp"

#include "base/rounding.hpp"
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "launch/submit.hpp"
#include "reductions/result.hpp"

#include <algorithm>

namespace par::detail {
namespace {

/// A search looks at this much first, and then at four times more each time. On a GPU, less would take no less time.
index_t first_look(const task& what) {
  const bool is_for_gpu = what.body->toolchain != nullptr && this_thread().current_backend().facts.gpu;
  return index_t{1} << (is_for_gpu ? 22 : 12);
}

void run_and_wait(const task& what, const reduction_code& code, const index_space& whole, const index_space& part,
                  void* value) {
  reduction_state state{value};
  reduction_work job(what, code, whole, part, &state);
  submit_and_wait(job, state.mailbox, value, code.value_size);
}

}  // namespace

reduction_work::reduction_work(const task& body, const reduction_code& code, const index_space& whole,
                               const index_space& part, reduction_state* state)
    : planned_work(body, part), code_(&code), whole_(whole), state_(state) {
  // Pieces keep the whole space, so that the tree stays the same. Their partial values wait in the state.
  traits = {.cuts = state != nullptr ? work_traits::cutting::by_positions : work_traits::cutting::never,
            .gpu_unit = gpu::largest_tree_chunk(),
            .least_gpu_threads = reduction_block};
}

// It checks the whole space, so that a search fails before its first part runs.
bool reduction_work::check(const signature& body, backend& /*on*/) const {
  check_indices(whole_, body, what.where);
  return true;
}

void reduction_work::follow(const gpu::kernel_choice& chosen, gpu::attempt& launch) const {
  if (state_ == nullptr) {
    reduction_plan tree = tree_plan_for(launch.on.device, chosen.kernel, space);
    std::byte* const room =
        launch.reserve(static_cast<std::size_t>(tree.chunks) * words_in(code_->value_size) * 4 + partials_padding);
    tree.finished = reinterpret_cast<unsigned*>(room);
    tree.partials = reinterpret_cast<std::uint32_t*>(room + gpu::workspace::zeroed_bytes);
    start_tree(chosen.kernel, tree, code_->identity(launch.bound()), space, launch);
    if (launch.kernels[chosen.kernel].can_fail) launch.restore_zeros();
    return;
  }
  reduction_plan& tree = state_->tree;
  if (begin == 0) {
    state_->kernel = chosen.kernel;
    tree = tree_plan_for(launch.on.device, chosen.kernel, space, parts_in(size, end));
    state_->mailbox = gpu::mailbox::take(launch.on.owner);
    state_->mailbox->open(launch.on.owner, tree, code_->value_size);
  }
  gpu::keep_positions(tree, chosen.kernel, begin, end);
  start_tree(chosen.kernel, tree, state_->value, space, launch);
}

void launch_reduction_into(const task& what, const reduction_code& code, const index_space& space) {
  submit(reduction_work(what, code, space, space, nullptr));
}

void launch_reduction(const task& what, const reduction_code& code, const index_space& space, void* value) {
  if (mode.guard != nullptr) {
    require_host_access(text("the reduction at ", place_text(what.where)),
                        "Add the values up in a plain for loop there, or make the reduction before the loop");
  }
  const index_t size = space.size();
  if (size == 0) return;
  if (code.is_final == nullptr) return run_and_wait(what, code, space, space, value);

  // A search may also stop before it has written every element.
  const value_scope in_parts(mode.splits_call, true);
  const range& outermost = space.axes[0];
  index_t count = std::max<index_t>(first_look(what) / (size / outermost.size()), 1);
  for (index_t done = 0; done < outermost.size() && !code.is_final(value);) {
    const index_t left = outermost.size() - done;
    if (count > left / 4) count = left;
    run_and_wait(what, code, space, space.part(0, done, count), value);
    done += count;
    if (count < left) count *= 4;
  }
}

}  // namespace par::detail
