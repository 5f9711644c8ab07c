#include "loops/candidates.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace par::detail::gpu {
namespace {

constexpr int kernel_named(std::string_view name) {
  int number = 0;
  while (loop_kernels[number].name != name) ++number;
  return number;
}

constexpr int plain = kernel_named("plain"), striped = kernel_named("striped"), wide1 = kernel_named("wide1"),
              wide2 = kernel_named("wide2"), wide4 = kernel_named("wide4"), wide16 = kernel_named("wide16"),
              tile = kernel_named("tile"), tile4x1 = kernel_named("tile4x1"), tile4x4 = kernel_named("tile4x4"),
              wide4x4 = kernel_named("wide4x4"), wide1x16 = kernel_named("wide1x16");

/// The compiler spills a few words to keep more threads resident. More means that the closure left the registers.
constexpr int harmless_loop_spill_bytes = 16;

struct candidate {
  shape form;
  /// It is the first guess for elements up to this size, unless an earlier row is.
  std::size_t guess_up_to = 0;
};

constexpr std::array table{
    // One axis. Sixteen adjacent bytes a thread suit streaming; the others suit stencils, gathers and heavy bodies.
    candidate{{.kernel = wide16}, 2},
    candidate{{.kernel = wide4}, 4},
    candidate{{.kernel = wide2}, 8},
    // An index that takes a short row has adjacent bytes of its own. With few threads, its cache line stays for them
    // all.
    candidate{{.kernel = wide1}},
    candidate{{.kernel = wide1, .threads = 32}},
    // More axes. Tiles keep a stencil's neighbours in registers; narrow blocks suit a transpose. A body with
    // branches gets no wide loads, and does better in a tile that leaves its loads free to move.
    candidate{{.kernel = tile4x4, .width = 64}, 1},
    candidate{{.kernel = wide4x4, .width = 64}, 4},
    candidate{{.kernel = tile4x1}, 8},
    candidate{{.kernel = wide4x4, .width = 8}},
    candidate{{.kernel = tile4x1, .width = 32}},
    candidate{{.kernel = wide1x16, .width = 64}},
    // Three axes or more. A deep block finds the neighbouring planes in its own cache.
    candidate{{.kernel = tile4x1, .width = 32, .depth = 4}},
    candidate{{.kernel = tile4x1, .width = 32, .depth = 8}},
    candidate{{.kernel = tile, .width = 32, .depth = 2}},
    // Any number of axes.
    candidate{{.kernel = striped}, 8},
    candidate{{.kernel = plain}, SIZE_MAX},
    candidate{{.kernel = plain, .per_thread = 2}},
    candidate{{.kernel = plain, .threads = 128, .per_thread = 8}},
    // With few threads resident, a struct's cache line is still there when its next field is wanted.
    candidate{{.kernel = plain, .threads = 32, .per_thread = 4}},
    candidate{{.kernel = tile, .width = 32}},
    candidate{{.kernel = tile, .width = 8}},
};

bool is_promising(const shape& form, const index_space& space, std::size_t element_size, const device& on) {
  if (form == shape{}) return true;
  if (form.depth > 1 && space.rank < 3) return false;
  const loop_kernel code = loop_kernels[form.kernel];
  const index_t each = index_t{code.rows} * code.columns * form.per_thread;
  // Too few threads would leave the device idle under a heavy body.
  if (each > 1 && space.size() / each < on.resident_threads() / 4) return false;
  if (code.columns * element_size > 64) return false;
  return occupancy_of(form, space) >= 0.6;
}

}  // namespace

bool is_allowed(int kernel, const index_space& space, attempt& launch) {
  const loop_kernel code = loop_kernels[kernel];
  const auto last_axes = std::span(space.axes).first(space.rank).last(std::min(space.rank, 2));
  const bool unit_steps = std::ranges::all_of(last_axes, [](const range& axis) { return axis.step() == 1; });
  return launch.is_usable(kernel, harmless_loop_spill_bytes) && launch.shown() >= code.needs &&
         (!code.tiled || unit_steps);
}

std::vector<shape> candidates_for(const index_space& space, attempt& launch) {
  const auto uses = launch.closure.uses();
  const std::size_t smallest =
      uses.empty() ? sizeof(float) : std::ranges::min(uses, {}, &use::element_size).element_size;
  launch.advise_if_unusable(striped, harmless_loop_spill_bytes);
  std::vector<shape> forms;
  bool has_guess = false;
  for (const auto& [form, guess_up_to] : table) {
    if (!is_allowed(form.kernel, space, launch) || !is_promising(form, space, smallest, launch.on.device)) continue;
    const bool is_guess = !has_guess && smallest <= guess_up_to;
    forms.insert(is_guess ? forms.begin() : forms.end(), form);
    has_guess |= is_guess;
  }
  return forms;
}

shape small_loop_shape(index_t size, int multiprocessors) {
  unsigned threads = largest_loop_block;
  while (threads > 128 && size < index_t{threads} * multiprocessors) threads /= 2;
  return {.kernel = plain, .threads = threads};
}

std::vector<shape> small_loop_candidates(const index_space& space, attempt& launch) {
  std::vector<shape> forms{small_loop_shape(space.size(), launch.on.device.facts.multiprocessors)};
  // Smaller blocks share the threads out more evenly, and the wide kernel merges the loads of an index's own loop.
  for (const shape form : {shape{.kernel = wide1, .threads = 128}, shape{.kernel = wide1, .threads = 32},
                           shape{.kernel = plain, .threads = 32}}) {
    if (is_allowed(form.kernel, space, launch)) forms.push_back(form);
  }
  return forms;
}

}  // namespace par::detail::gpu
