#include "gpu/attempt.hpp"

#include "base/rounding.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "gpu/stream_queue.hpp"
#include "launch/overlap.hpp"
#include "launch/stages.hpp"
#include "memory/ledger.hpp"
#include "profile/profile.hpp"

#include <par/detail/base/once.hpp>
#include <par/detail/launch/object_kernel.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace par::detail::gpu {
namespace {

constexpr std::size_t shared_alignment = 16, private_alignment = 256;

}  // namespace

constinit thread_local proof last_proof_used = proof::none;

const std::byte* attempt::bound() { return bound_ != nullptr ? bound_ : bound_ = bind_for_gpu(closure); }

proof attempt::shown() {
  if (shown_) return *shown_;
  const std::size_t size = closure.what().body->closure.size;
  const bool is_switched_off = once([] { return settings::read("PAR_SHAPE") == "plain"; });
  if (size > largest_rebuilt_closure || is_switched_off || has_images_in_memory() || closure.graph() != nullptr ||
      !handles_are_independent(closure) ||
      may_hold_pointer(closure, bound(), [this](const void* address) { return on.device.can_reach(address); })) {
    return *(shown_ = proof::none);
  }
  if (job.what.body->stage_count > 0 && !stages_are_shared()) return *(shown_ = proof::independent);
  // A wide kernel is promised that none of its words has this value, whether or not that word is a handle's.
  for (std::size_t byte = 0; byte < size; byte += word_bytes) {
    if (std::memcmp(bound() + byte, &irregular, word_bytes) == 0) return *(shown_ = proof::independent);
  }
  return *(shown_ = proof::regular);
}

index_t attempt::largest_array() const {
  index_t most = 0;
  for (const use& each : closure.uses()) most = std::max(most, each.elements());
  return most;
}

bool attempt::is_usable(int number, int harmless_bytes) const {
  // A kernel saves registers around a stage's call to empty its buffer, which is rare.
  constexpr int saved_for_stages = 64;
  if (job.what.body->stage_count > 0) harmless_bytes += saved_for_stages;
  const kernel& code = kernels[number];
  return code.function != nullptr && code.facts.local_bytes <= kernels[0].facts.local_bytes + harmless_bytes;
}

void attempt::advise_if_unusable(int number, int harmless_bytes) {
  if (shown() != proof::none && kernels[number].function != nullptr && !is_usable(number, harmless_bytes))
    profile::note_closure_on_stack();
}

index_t attempt::scratch_owners() const {
  constexpr std::size_t most_bytes = std::size_t{512} << 20;
  const std::size_t each = job.what.body->stage_count > 0 ? scratch_bytes(job.what) : 0;
  if (each == 0) return INT64_MAX;
  return std::max<index_t>(static_cast<index_t>(std::min(most_bytes, ledger::of(on.device).limit() / 8) / each), 1);
}

std::size_t attempt::shared_bytes_of_each_stage() const {
  int room = on.device.hardware.shared_bytes_per_block;
  for (const kernel& each : kernels) room = std::min(room, on.device.dynamic_shared_room(each));
  return static_cast<std::size_t>(room / job.what.body->stage_count) / shared_alignment * shared_alignment;
}

std::size_t attempt::shared_bytes_for(const stage_request& stage, unsigned threads, index_t owners) {
  const std::size_t share = shared_bytes_of_each_stage();
  const std::size_t usual = stage.shared_bytes_each * threads;
  if (stage.private_bytes > 0 && job.traits.is_one_team) return 0;
  if (stage.private_bytes > 0)
    return stage.private_bytes <= std::min(usual, share) / owners ? stage.private_bytes * owners : 0;
  const std::size_t least = stage.least_shared_bytes + stage.least_shared_bytes_each * threads;
  const index_t blocks = on.device.resident_threads() / largest_loop_block;
  if (stage.starts_shared && least > share) {
    throw error(text("par: the loop at ", place_text(job.what.where),
                     " has too many arguments that need the shared memory of ", on.device.facts.name,
                     "; split it in two"));
  }
  if (least == 0 || least > share || (!stage.starts_shared && !buffer_pays(stage, least, blocks, job, closure)))
    return 0;
  return std::min({std::max(least, usual), stage.most_shared_bytes, share});
}

bool attempt::stages_are_shared() {
  const unsigned most_threads = job.traits.most_gpu_threads;
  return std::ranges::all_of(stage_requests(job.what, bound()), [&](const stage_request& stage) {
    return stage.private_bytes > 0 || stage.stack_bytes > 0 || shared_bytes_for(stage, most_threads, most_threads) > 0;
  });
}

void attempt::fit_stages(int number, launch_geometry& geometry, gpu_box& box, index_t owners) {
  if (job.what.body->stage_count == 0) return;
  std::vector<stage_request> stages = stage_requests(job.what, bound());
  const auto starting = std::ranges::find_if(stages, &stage_request::starts_shared);
  if (starting != stages.end()) std::swap(*starting, stages.front());
  const unsigned threads = geometry.block.x * geometry.block.y * geometry.block.z;
  if (owners == 0) owners = threads;
  box.blocks = geometry.grid.x * geometry.grid.y * geometry.grid.z;
  for (const stage_request& stage : stages) {
    std::size_t bytes = shared_bytes_for(stage, threads, owners);
    if (bytes == 0) bytes = std::min(stage.fallback_shared_bytes_each * threads, shared_bytes_of_each_stage());
    *stage.memory = {nullptr, geometry.shared_bytes, static_cast<std::uint32_t>(bytes)};
    geometry.shared_bytes += static_cast<unsigned>(rounded_up(stage.memory->shared_bytes, shared_alignment));
  }

  index_t blocks = box.blocks;
  // With every block, the GPU balances an uneven body by itself.
  if (geometry.cooperative || !std::ranges::all_of(stages, &stage_request::is_light))
    blocks = std::min(blocks, resident_blocks(number, threads, geometry.shared_bytes));
  if (!job.traits.is_one_team) blocks = std::min(blocks, std::max<index_t>(scratch_owners() / owners, 1));
  const index_t copies = job.traits.is_one_team ? 1 : blocks * owners;
  geometry.grid = {static_cast<unsigned>(blocks)};
  // The kernel before this one may still be using the same scratch.
  geometry.overlapping = box.launches_dependents = false;

  const auto bytes_of = [&](const stage_request& stage) {
    return stage.memory->shared_bytes > 0 ? 0 : rounded_up(stage.private_bytes * copies, private_alignment);
  };
  std::size_t all = 0;
  for (const stage_request& stage : stages) all += bytes_of(stage);
  if (all == 0) return;
  std::byte* next = on.owner.scratch.reserve(on, all, job.what.where) + workspace::zeroed_bytes;
  for (const stage_request& stage : stages) stage.memory->start = std::exchange(next, next + bytes_of(stage));
}

bool attempt::has_images_in_memory() const { return !closure.objects().empty() && !closure.objects().go_in_closure(); }

void attempt::start_image_kernel(bool is_check) {
  if (!has_images_in_memory()) return;
  auto* const own = const_cast<std::byte*>(bound());
  const std::span<const std::uint64_t> words = closure.objects().words();
  std::byte* const place = on.owner.images.reserve(on, words.size_bytes(), job.what.where) + workspace::zeroed_bytes;
  closure.objects().link_to(own, place);
  for (std::size_t first = 0; first < words.size(); first += image_part::most_words) {
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(words.size() - first, image_part::most_words));
    image_part part{reinterpret_cast<std::uint64_t*>(place) + first, count, is_check, {}};
    std::ranges::copy(words.subspan(first, count), part.words);
    gpu_box box{};
    box.tag = on.tag(job.what.where, is_check);
    std::array<void*, 2> parameters{&box, &part};
    start(static_cast<int>(kernels.size()) - 1, {{1}, {image_part::most_words}}, parameters.data());
  }
}

void attempt::start(int number, launch_geometry geometry, gpu_box& box, proof needs,
                    std::initializer_list<const void*> others) {
  box.can_fail = kernels[number].can_fail || has_unmarked_check;
  // A stage may report a failure as it closes.
  box.tag = on.tag(closure.what().where, box.can_fail || job.what.body->stage_count > 0);
  geometry.overlapping &= kernels[number].facts.can_overlap && (on.capturing || on.owner.may_overlap_next_launch());
  constexpr std::size_t most_leading = 8;
  std::array<const void*, most_leading + largest_rebuilt_closure / word_bytes> parameters;
  parameters[0] = &box;
  auto* next = std::ranges::copy(others, &parameters[1]).out;
  const std::size_t size = needs != proof::none ? closure.what().body->closure.size : 1;
  for (std::size_t byte = 0; byte < size; byte += word_bytes) *next++ = bound() + byte;
  last_proof_used = needs;
  start(number, geometry, const_cast<void**>(parameters.data()));
  // A failure leaves the count at a grid barrier unfinished.
  if (geometry.cooperative && kernels[number].can_fail) {
    on.device.check(on.device.api.set_bytes(&box.tag.counters->arrivals, 0, sizeof(unsigned), on.stream),
                    "launching a kernel");
  }
}

void attempt::start(int number, launch_geometry geometry, void** parameters) const {
  status result = on.device.api.launch(kernels[number].function, geometry, on.stream, parameters);
  while (is_grid_too_large(result) && geometry.may_shrink && (geometry.grid.x /= 2) > 0) {
    result = on.device.api.launch(kernels[number].function, geometry, on.stream, parameters);
  }
  try {
    on.device.check(result, "launching a kernel");
  } catch (...) {
    rethrow_while(text("starting the loop at ", place_text(closure.what().where)));
  }
  on.device.note_launch(closure.what().where);
}

index_t attempt::resident_blocks(int number, unsigned threads, std::size_t shared_bytes) const {
  return std::max<index_t>(on.device.resident_blocks(kernels[number], threads, shared_bytes),
                           on.device.facts.multiprocessors);
}

std::byte* attempt::reserve(std::size_t bytes) const { return on.owner.room.reserve(on, bytes, closure.what().where); }

void attempt::restore_zeros() const {
  on.device.check(on.device.api.set_bytes(reserve(0), 0, workspace::zeroed_bytes, on.stream), "zeroing a counter");
}

}  // namespace par::detail::gpu
