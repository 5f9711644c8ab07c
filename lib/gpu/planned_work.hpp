// Work that a GPU runs as kernels of par's own. It offers plans, and this one launcher loads, tunes and starts them.
#pragma once

#include "gpu/launcher.hpp"
#include "gpu/tuner.hpp"
#include "launch/binding.hpp"
#include "launch/work.hpp"

#include <par/detail/gpu/rebuilt_closure.hpp>

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace par::detail::gpu {

/// One launch of one piece of work: what its plans may rely on, and the way to start their kernels.
class attempt {
 public:
  attempt(launcher& on, binding& closure, std::span<const kernel> kernels)
      : on(on), closure(closure), kernels(kernels) {}

  /// The closure, as a kernel gets it.
  const std::byte* bound();
  proof shown();
  /// The elements that the closure's largest handle spans.
  index_t largest_array() const;
  /// False if it was not compiled, or spills more than the first kernel does, by more than `harmless_bytes`.
  bool is_usable(int number, int harmless_bytes = 0) const;

  /// The kernel's parameters are the box, the `others` and the closure: as words, if it `needs` a proof.
  void start(int number, launch_geometry geometry, gpu_box& box, proof needs = proof::none,
             std::initializer_list<const void*> others = {});
  void start(int number, const launch_geometry& geometry, void** parameters) const;

  /// The blocks of that kernel that the whole device runs at once.
  index_t resident_blocks(int number, unsigned threads, std::size_t shared_bytes = 0) const;
  /// The stream's workspace: its zeros, and then `bytes`.
  std::byte* reserve(std::size_t bytes) const;
  /// For after a kernel whose threads may have ended before they put the zeros back.
  void restore_zeros() const;

  launcher& on;
  binding& closure;
  const std::span<const kernel> kernels;
  /// The launch can fail, although its kernel lacks the marker.
  bool has_unmarked_check = false;

 private:
  const std::byte* bound_ = nullptr;
  std::optional<proof> shown_;
};

/// What this thread's last kernel relied on, for tests.
extern constinit thread_local proof last_proof_used;

class planned_work : public work {
 public:
  explicit planned_work(const task& body, const index_space& indices = {})
      : work(body), space(indices), size(indices.size()) {}

  void load_on_gpu(device& on) const final { kernels_on(on); }
  void run_on_gpu(launcher& on, binding& closure) const final;
  std::optional<std::uint64_t> gpu_plan(launcher& on, binding& closure) const override;

  index_t amount() const override { return size; }

  const index_space space;
  const index_t size;

 protected:
  /// The whole rows between two positions.
  index_space rows_between(index_t begin, index_t end) const {
    const index_t row = size / space.axes[0].size();
    return space.part(0, begin / row, (end - begin) / row);
  }

  /// Loads them on first use.
  std::span<const kernel> kernels_on(device& on) const;

  /// A null entry gives a null function.
  std::vector<kernel> load_each(device& on, std::span<const void* const> entries) const;

  /// Once for each body and GPU, in a device::scope. A plan names a kernel by its position here.
  virtual std::vector<kernel> load_kernels(device& on) const = 0;
  /// Nothing if the candidates are to be timed.
  virtual std::optional<plan> only_plan(attempt& /*launch*/) const { return plan{}; }
  /// The likeliest winner first. They serve every launch from that line with the same proof, sizes to a power of two,
  /// and steps of 1 on the same axes.
  virtual std::vector<plan> candidates(attempt& /*launch*/) const { return {}; }
  /// A number below 256 for whatever else tells such launches apart.
  virtual unsigned variant(attempt& /*launch*/) const { return 0; }
  /// Works out the geometry, and starts the kernels.
  virtual void follow(const plan& chosen, attempt& launch) const = 0;
  /// For the profile.
  virtual std::string name_of(const plan& chosen, device& on) const = 0;

 private:
  struct site;
  site& site_on(device& on) const;
  tuner& tuner_for(site& body, attempt& launch) const;
};

}  // namespace par::detail::gpu
