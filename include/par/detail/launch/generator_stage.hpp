// The stage of `seeded`: each index has a generator, which this_rng() finds from any depth of the body's calls. On the
// host a thread-local points to it. On a GPU the threads' generators start the dynamic shared memory.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/random.hpp>
#include <par/space.hpp>

#include <cstdint>
#include <new>

#define PAR_DETAIL_NOT_SEEDED "a body calls this_rng(), but its loop has no seed; pass par::seeded(seed) as an argument"

namespace par::detail {

/// For this_rng() outside a seeded index. Fails in a body.
rng& generator_of_thread();

struct seeded_argument {
  struct axis {
    index_t first, step, count;
  };

  std::uint64_t seed;
  /// Until it has the loop's space, `has_axes` is false.
  axis axes[max_rank];
  bool has_axes;
  stage_memory memory;

  template <class... Leading>
  PAR_FN PAR_DETAIL_INLINE rng generator_at([[maybe_unused]] const Leading&... leading) const {
    index_t position = 0;
    if constexpr ((std::is_integral_v<Leading> && ...) && sizeof...(Leading) <= max_rank) {
      const index_t index[] = {static_cast<index_t>(leading)...};
      for (std::size_t k = 0; k < sizeof...(Leading); ++k) {
        const index_t distance = index[k] - axes[k].first;
        position = position * axes[k].count + (axes[k].step == 1 ? distance : distance / axes[k].step);
      }
    }
    return rng(seed, static_cast<std::uint64_t>(position));
  }
};

#if PAR_DETAIL_GPU_COMPILER
/// Holds this launch's seal if it has generators.
__device__ PAR_DETAIL_INLINE std::uint64_t& generators_seal() {
  __shared__ std::uint64_t seal;
  return seal;
}

__device__ PAR_DETAIL_INLINE rng* generator_of_gpu_thread() { return shared_at<rng>(0) + thread_in_block(); }
#endif

struct generator_stage : basic_stage {
  static constexpr bool is_hidden = true;

  static stage_request request(seeded_argument& of) {
    stage_request wanted{&of.memory};
    wanted.starts_shared = wanted.is_light = true;
    wanted.least_shared_bytes_each = sizeof(rng);
    return wanted;
  }

#if PAR_DETAIL_DEVICE_PASS
  template <class... Leading>
  PAR_FN PAR_DETAIL_INLINE static void begin_index(const seeded_argument& of, const Leading&... leading) {
    // Where the body is inlined, this_rng() then needs no check.
    const bool is_seeded = in_seeded_index();
    __builtin_assume(is_seeded);
    ::new (generator_of_gpu_thread()) rng(of.generator_at(leading...));
  }
#else
  class index_scope : immovable {
   public:
    PAR_DETAIL_INLINE explicit index_scope(const rng& fresh) : own_(fresh) {}

   private:
    rng own_;
    value_scope<rng*> running_{mode.generator, &own_};
  };

  template <class... Leading>
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE static index_scope begin_index(const seeded_argument& of,
                                                                        const Leading&... leading) {
    return index_scope(of.generator_at(leading...));
  }
#endif

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void open(seeded_argument& /*own*/, unsigned /*owner*/) {
    if (thread_in_block() == 0) generators_seal() = seal_of_launch();
  }
#endif
};

template <>
struct passing<seeded_argument> {
  using stage = generator_stage;

  template <class Space>
  // NOLINTNEXTLINE(readability-const-return-type): as a const, it binds to the references that take arguments
  static const seeded_argument within(seeded_argument argument, const Space& over) {
    const auto take = [&](const index_space& indices) {
      for (int k = 0; k < indices.rank; ++k) {
        const range& along = indices.axes[k];
        argument.axes[k] = {along.first(), along.step(), along.size()};
      }
    };
    if constexpr (requires { over.indices; }) {
      take(over.indices);
    } else if constexpr (requires { over.space.indices; }) {
      take(erase_rank(over.space.indices));
    } else {
      // Segments: the position is the item's number.
      argument.axes[0] = argument.axes[1] = {0, 1, 0};
    }
    argument.has_axes = true;
    return argument;
  }

  static void check(const seeded_argument& argument, const auto&... /*all*/) {
    if (argument.has_axes) return;
    refuse(
        "seeded gives each index a generator, and teams, regions, jobs and kernels share theirs out differently on "
        "each device. Make a par::rng(seed, index) in the body");
  }
};

}  // namespace par::detail
