// One launch of one piece of work on a GPU: what its plans may rely on, and the way to start their kernels.
#pragma once

#include "gpu/launcher.hpp"
#include "launch/binding.hpp"
#include "launch/work.hpp"

#include <par/detail/device/box.hpp>
#include <par/detail/gpu/rebuilt_closure.hpp>

#include <initializer_list>
#include <span>

namespace par::detail::gpu {

class attempt {
 public:
  attempt(const work& job, launcher& on, binding& closure, std::span<const kernel> kernels)
      : job(job), on(on), closure(closure), kernels(kernels) {}

  /// The closure, as a kernel gets it.
  const std::byte* bound();
  /// What is true of the closure's memory in this launch.
  proof shown();
  /// The elements that the closure's largest handle spans.
  index_t largest_array() const;
  /// False if the kernel was not compiled, or spills more than the first kernel does, by more than `harmless_bytes`.
  bool is_usable(int number, int harmless_bytes = 0) const;
  /// For a rebuilt kernel that may have every register, and so spills only if its closure is on the stack.
  void advise_if_unusable(int number, int harmless_bytes);

  /// The threads, or teams, that can have scratch at once. It is 1 at least.
  index_t scratch_owners() const;
  /// For a kernel that calls the body. Gives the stages their memory, and leaves the grid only as many blocks as can
  /// run at once with it. A block has `owners` of scratch, or else one for each thread. Without stages it does nothing.
  void fit_stages(int number, launch_geometry& geometry, gpu_box& box, index_t owners = 0);

  /// Before and after the work's own kernels. They do nothing unless its objects' images have to lie in memory.
  void store_images() { start_image_kernel(false); }
  void check_images() { start_image_kernel(true); }

  /// The kernel's parameters are the box, the `others` and the closure: as words, if it `needs` a proof.
  void start(int number, launch_geometry geometry, gpu_box& box, proof needs = proof::none,
             std::initializer_list<const void*> others = {});
  void start(int number, launch_geometry geometry, void** parameters) const;

  /// The blocks of that kernel that the whole device runs at once.
  index_t resident_blocks(int number, unsigned threads, std::size_t shared_bytes = 0) const;
  /// The stream's workspace: its zeros, and then `bytes`.
  std::byte* reserve(std::size_t bytes) const;
  /// For after a kernel whose threads may have ended before they put the zeros back.
  void restore_zeros() const;

  const work& job;
  launcher& on;
  binding& closure;
  const std::span<const kernel> kernels;
  /// The launch can fail, although its kernel lacks the marker.
  bool has_unmarked_check = false;

 private:
  std::size_t shared_bytes_of_each_stage() const;
  /// The shared memory of a stage in a block of that many threads, whichever kernel runs.
  std::size_t shared_bytes_for(const stage_request& stage, unsigned threads, index_t owners);
  bool stages_are_shared();
  bool has_images_in_memory() const;
  /// It is the last of the `kernels`.
  void start_image_kernel(bool is_check);

  const std::byte* bound_ = nullptr;
  std::optional<proof> shown_;
};

/// What this thread's last kernel relied on, for tests.
extern constinit thread_local proof last_proof_used;

}  // namespace par::detail::gpu
