// What a kernel's body knows of its place, and how it works with the rest of its block.
#pragma once

#include <par/assert.hpp>
#include <par/config.hpp>
#include <par/detail/base/thread_place.hpp>
#include <par/detail/blocks/block_memory.hpp>
#include <par/detail/blocks/blocks.hpp>
#include <par/detail/blocks/grid_stride.hpp>
#include <par/detail/blocks/shared_views.hpp>
#include <par/detail/device/grid_barrier.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/view.hpp>
#include <par/warp.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

#if PAR_DETAIL_DEVICE_PASS
#define PAR_DETAIL_PLACE(on_gpu, on_host) \
  {static_cast<int>(on_gpu.x), static_cast<int>(on_gpu.y), static_cast<int>(on_gpu.z)}
#else
#define PAR_DETAIL_PLACE(on_gpu, on_host) host_->place.on_host
#endif

namespace par {

/// The first parameter of a kernel's body. Pass it by value.
class thread {
  using site = detail::call_site;

 public:
  thread(detail::host_thread& self, bool cooperative) : host_(&self), cooperative_(cooperative) {}
  PAR_FN PAR_DETAIL_INLINE thread(const detail::gpu_grid& launch, bool cooperative, unsigned* questions)
      : gpu_(&launch), questions_(questions), cooperative_(cooperative) {}

  // Place

  PAR_FN PAR_DETAIL_INLINE xyz<int> thread_idx() const { return PAR_DETAIL_PLACE(threadIdx, thread_idx); }
  PAR_FN PAR_DETAIL_INLINE xyz<int> block_idx() const {
    note(detail::asks_place);
    return PAR_DETAIL_PLACE(blockIdx, block_idx);
  }
  PAR_FN PAR_DETAIL_INLINE xyz<int> block_dim() const { return PAR_DETAIL_PLACE(blockDim, block_dim); }
  PAR_FN PAR_DETAIL_INLINE xyz<int> grid_dim() const {
    note(detail::asks_size);
    return PAR_DETAIL_PLACE(gridDim, grid_dim);
  }

  /// Among all the threads of the grid.
  PAR_FN PAR_DETAIL_INLINE xyz<index_t> global_idx() const { return in_threads(block_idx(), thread_idx()); }
  PAR_FN PAR_DETAIL_INLINE xyz<index_t> global_dim() const { return in_threads(grid_dim(), {0, 0, 0}); }

  /// `for (auto i : t.grid_stride(n))` deals a count or a range out to the grid's threads along x.
  template <detail::axis Axis>
  PAR_FN PAR_DETAIL_INLINE detail::strided_share grid_stride(Axis all) const {
    return {range(all), global_idx().x, global_dim().x};
  }
  template <detail::axis Axis>
  PAR_FN PAR_DETAIL_INLINE detail::strided_share grid_stride_y(Axis all) const {
    return {range(all), global_idx().y, global_dim().y};
  }
  template <detail::axis Axis>
  PAR_FN PAR_DETAIL_INLINE detail::strided_share grid_stride_z(Axis all) const {
    return {range(all), global_idx().z, global_dim().z};
  }

  PAR_FN PAR_DETAIL_INLINE par::warp warp() const {
    const xyz<int> at = thread_idx(), among = block_dim();
    return {host_, static_cast<unsigned>(at.x + among.x * (at.y + among.y * at.z)), ~lane_mask{0}};
  }

  // Order

  /// Waits for the whole block. Every thread of it must make this same call.
  PAR_FN PAR_DETAIL_INLINE void sync([[maybe_unused]] site where = PAR_DETAIL_CALL_SITE) const {
#if PAR_DETAIL_DEVICE_PASS
    __syncthreads();
#else
    detail::wait_for_block(*host_, false, where);
#endif
  }

  /// A sync() that returns how many threads voted true.
  PAR_FN PAR_DETAIL_INLINE int sync_count(bool vote, [[maybe_unused]] site where = PAR_DETAIL_CALL_SITE) const {
#if PAR_DETAIL_DEVICE_PASS
    return __syncthreads_count(vote);
#else
    return detail::wait_for_block(*host_, vote, where);
#endif
  }
  PAR_FN PAR_DETAIL_INLINE bool sync_and(bool vote, site where = PAR_DETAIL_CALL_SITE) const {
    return sync_count(!vote, where) == 0;
  }
  PAR_FN PAR_DETAIL_INLINE bool sync_or(bool vote, site where = PAR_DETAIL_CALL_SITE) const {
    return sync_count(vote, where) != 0;
  }

  /// Waits for every thread of a par::cooperative_kernel.
  PAR_FN PAR_DETAIL_INLINE void sync_grid([[maybe_unused]] site where = PAR_DETAIL_CALL_SITE) const {
    PAR_ASSERT(cooperative_, "t.sync_grid() needs every block to run at once; write par::cooperative_kernel");
#if PAR_DETAIL_DEVICE_PASS
    detail::grid_barrier(gpu_->box);
#else
    detail::wait_for_grid(*host_, where);
#endif
  }

  /// The whole grid sees this thread's earlier writes before its later ones.
  PAR_FN PAR_DETAIL_INLINE void fence() const {
#if PAR_DETAIL_DEVICE_PASS
    __threadfence();
#else
    detail::pass_fence(*host_, true);
#endif
  }
  /// The same, for the block alone.
  PAR_FN PAR_DETAIL_INLINE void fence_block() const {
#if PAR_DETAIL_DEVICE_PASS
    __threadfence_block();
#else
    detail::pass_fence(*host_, false);
#endif
  }
  /// The same, for the host and other devices too.
  PAR_FN PAR_DETAIL_INLINE void fence_system() const {
#if PAR_DETAIL_DEVICE_PASS
    __threadfence_system();
#else
    fence();
#endif
  }

  // Shared memory. It starts without values.

  /// The block's one `Tile`. Another `Which` gives another of the same type.
  template <class Tile, int Which = 0>
  PAR_FN PAR_DETAIL_INLINE Tile& shared() const {
    static_assert(std::is_trivially_copyable_v<Tile> && alignof(Tile) <= 256,
                  "par: shared memory holds numbers, arrays of them and plain structs");
    static_assert(sizeof(Tile) <= detail::most_tile_bytes,
                  "par: t.shared() holds 48 KiB at most; launch with {blocks, threads, sizeof(Tile)} and use "
                  "t.dynamic_shared<Tile>()[0]");
#if PAR_DETAIL_DEVICE_PASS
    return detail::gpu_tile<Tile, Which>();
#else
    return *static_cast<Tile*>(detail::shared_tile(*host_, &detail::tile_key<Tile, Which>, sizeof(Tile)));
#endif
  }

  /// The launch's dynamic shared bytes from `first_byte` on, as a view that also converts to a `T*`.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE detail::dynamic_shared_view<T> dynamic_shared(index_t first_byte = 0) const {
    static_assert(alignof(T) <= detail::dynamic_shared_alignment, "par: dynamic shared memory is aligned to 16 bytes");
    index_t bytes = 0;
#if PAR_DETAIL_DEVICE_PASS
    std::byte* const start = detail::shared_at<std::byte>(0) + first_byte;
    bytes = gpu_->shared_bytes - first_byte;
#else
    std::byte* const start = detail::dynamic_shared_memory(*host_, first_byte, alignof(T), bytes);
#endif
    return {reference_to(start, bytes), {{{bytes / index_t{sizeof(T)}}}, {{1}}}};
  }

  /// A C array in shared memory as a view, so that the simulator sees every use of it, as it does an array's.
  template <class Array>
    requires std::is_bounded_array_v<Array>
  PAR_FN PAR_DETAIL_INLINE view<std::remove_all_extents_t<Array>, std::rank_v<Array>> view_of(Array& tile) const {
    return {reference_to(&tile, sizeof tile),
            detail::geometry_of_array<Array>(std::make_index_sequence<std::rank_v<Array>>{})};
  }

 private:
  PAR_FN PAR_DETAIL_INLINE xyz<index_t> in_threads(xyz<int> blocks, xyz<int> threads) const {
    const auto along = [](unsigned whole, unsigned each, unsigned more) { return index_t{whole} * each + more; };
    const xyz<int> block = block_dim();
    return {along(blocks.x, block.x, threads.x), along(blocks.y, block.y, threads.y),
            along(blocks.z, block.z, threads.z)};
  }

  PAR_FN PAR_DETAIL_INLINE detail::reference reference_to(const void* shared,
                                                          [[maybe_unused]] std::size_t bytes) const {
    auto* const data = static_cast<std::byte*>(const_cast<void*>(shared));
#if PAR_DETAIL_DEVICE_PASS
    return {data, reinterpret_cast<detail::control*>(detail::irregular)};
#else
    return {data, detail::shared_owner(*host_, shared, bytes)};
#endif
  }

  PAR_FN PAR_DETAIL_INLINE void note(detail::grid_question asked) const {
#if PAR_DETAIL_DEVICE_PASS
    if (cooperative_) *questions_ |= asked;
#else
    if (cooperative_) detail::note_question(*host_, asked);
#endif
  }

  detail::host_thread* host_ = nullptr;
  const detail::gpu_grid* gpu_ = nullptr;
  unsigned* questions_ = nullptr;
  bool cooperative_;
};

}  // namespace par

#undef PAR_DETAIL_PLACE
