#include "stencils/stencil_work.hpp"

#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "sim/context.hpp"
#include "stencils/byte_cells.hpp"
#include "stencils/host_passes.hpp"

#include <par/error.hpp>

namespace par::detail {
namespace {

index_space space_of(const layout& shape) {
  index_space all{shape.rank, {}};
  for (int axis = 0; axis < shape.rank; ++axis) all.axes[axis] = range(shape.extent[axis]);
  return all;
}

/// The steps of one launch, which the tuner times as a whole. Every depth divides it into an even number of trips.
/// On a large grid it is short, so that trying a slow plan costs little.
int steps_in_round(const layout& shape) {
  constexpr index_t small_grid = index_t{1} << 22;
  return space_of(shape).size() <= small_grid || shape.rank == 1 ? 48 : shape.rank == 2 ? 16 : 12;
}

}  // namespace

stencil_work::stencil_work(const task& body, const stencil_code& code, const layout& shape, int steps, bool measures)
    : planned_work(body, space_of(shape), code.kernels),
      code_(&code),
      shape_(shape),
      steps_(steps),
      measures_(measures) {
  amount *= std::max(steps, 1);
}

int stencil_work::even_share(int left, bool is_home, int most) {
  index_t trips = parts_in(left, most);
  if ((trips % 2 == 0) != is_home && trips < left) ++trips;
  return static_cast<int>(parts_in(left, trips));
}

void stencil_work::run_on_host(const void* closure) const {
  host_passes passes(*code_, closure, space, what.where, state_of(what).host_nanoseconds_each);
  const int most = steps_ > 1 ? passes.best_depth() : 1;
  for_each_pass(
      closure, [most](int left, bool is_home) { return even_share(left, is_home, most); },
      [&](const stencil_pass& pass) { passes.run(pass); });
}

void stencil_work::simulate(const void* closure, sim::context& checks) const {
  const value_scope refuses_atomics(mode.in_stencil, true);
  const aligned_room value(1, code_->to_size);
  std::byte* const home = code_->first_pass(closure).from;
  const std::function<bool(const std::byte*, std::size_t)> is_of_u = [&](const std::byte* address, std::size_t bytes) {
    const layout one{1, {1}, {1}, bytes, 1, 0, false, true};
    return views_overlap({home}, shape_, {const_cast<std::byte*>(address)}, one);
  };
  const auto step = [&](const stencil_pass& pass) {
    stencil_pass into_value = pass;
    into_value.to = value.at(0);
    std::ranges::fill(into_value.to_stride, 0);
    checks.for_each_index(space, [&](index_t /*position*/, const index_t* index) {
      triple at{};
      for (int axis = 0; axis < space.rank; ++axis) at.at(grid_axis(space.rank, axis)) = index[axis];
      code_->run_carefully(closure, into_value, triple(at).data(), 1);
      if (const auto change = checks.checks.first_change(true)) {
        throw body_fault(text("par: a stencil's body writes ", *change,
                              ", but it may run more than once for an element. Return the new value, with a struct "
                              "for several, or use par::for_each"));
      }
      if (const auto used = steps_ != one_way ? checks.checks.first_use(is_of_u) : std::nullopt) {
        throw body_fault(text("par: iterate's body uses ", *used,
                              " of the array that it steps, whose values are then of no particular step. Read it "
                              "through the window, or capture a clone()"));
      }
      if (pass.change != nullptr) {
        const byte_cells before = source_cells(*code_, pass, at);
        const byte_cells after(value.at(0), code_->to_size, into_value.to_stride);
        *pass.change = std::max(*pass.change, change_between(*code_, pass, before, after, at, {1, 1, 1}));
      }
      code_->store_watched(closure, pass.to == home, index, value.at(0));
    });
  };
  for_each_pass(closure, [](int /*left*/, bool /*is_home*/) { return 1; }, step);
}

std::vector<gpu::kernel> stencil_work::load_kernels(gpu::device& on) const {
  std::vector<gpu::kernel> kernels = tuned_work::load_kernels(on);
  // What a check needs comes to just over a multiple of the marker.
  if (kernels[plain_step].facts.static_shared_bytes % failure_marker_bytes < team_note_bytes) return kernels;
  throw kernel_error(text(atomic_in_stencil_text, "\n  in the stencil at ", place_text(what.where)));
}

void launch_stencil(const task& what, const stencil_code& code, const stencil_array& from, const stencil_array& to) {
  const stencil_work job(what, code, from.shape, stencil_work::one_way, false);
  if (!std::ranges::equal(from.shape.extent, to.shape.extent)) {
    fail(text("par: the stencil at ", place_text(what.where), " goes from size ", shape_text(job.space), " to size ",
              shape_text(space_of(to.shape)), "; slice one of them to match"));
  }
  if (views_overlap(from.start, from.shape, to.start, to.shape)) {
    fail(text("par: the stencil at ", place_text(what.where), " would write ",
              has_control(to.start) ? to.start.owner->noun() : array_noun({}), " of size ", shape_text(job.space),
              " while it reads it: its source and its target overlap. Give it another target, or use par::iterate, "
              "which steps in place"));
  }
  if (job.size > 0) submit(job);
}

void launch_steps(const task& what, const stencil_code& code, const layout& u, index_t steps, bool measures) {
  if (space_of(u).size() == 0) return;
  const int round = steps_in_round(u);
  for (index_t left = steps; left > 0;) {
    // A short rest joins the last round.
    const int now = left < round + round / 3 + 1 && left < 64 ? static_cast<int>(left) : round;
    left -= now;
    submit(stencil_work(what, code, u, now, measures && left == 0));
  }
}

void check_steps(index_t steps, const std::source_location& where) {
  if (steps < 0) fail(text("par: iterate at ", place_text(where), " cannot take ", steps, " steps; give 0 or more"));
}

void check_until(double tolerance, index_t most, index_t every, const std::source_location& where) {
  if (tolerance >= 0 && most >= 0 && every > 0) return;
  fail(text("par: iterate at ", place_text(where), " has until{", tolerance, ", ", most, ", ", every,
            "}; the tolerance and the most steps must be 0 or more, and the steps between checks 1 or more"));
}

void refuse_constant(long double value) {
  fail(text("par: edge::constant is ", static_cast<double>(value),
            ", which the elements of the stencil's source cannot hold; ",
            "give one that they can, or convert the source with par::map"));
}

void refuse_keep(const std::source_location& where) {
  fail(text("par: the stencil at ", place_text(where),
            " cannot keep its border, because the source's elements do not convert to the target's; use edge::clamp, "
            "wrap, mirror or constant"));
}

void refuse_offset(int axis, index_t offset, int radius) {
  fail(text("par: the offset ", offset, " on axis ", axis, " is beyond the stencil's radius of ", radius,
            "; raise the R of stencil<R> or iterate<R>"));
}

}  // namespace par::detail
