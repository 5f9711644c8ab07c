// A GPU thread's adjacent elements, moved as whole words.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/block_tree.hpp>
#include <par/detail/stencils/stencil_closure.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// An element that has a register to itself. A small integer is widened, or it would be masked at every use.
template <class T>
class held {
  static constexpr bool is_widened = std::is_integral_v<T> && sizeof(T) < 4;
  using stored = std::conditional_t<is_widened, int, T>;

 public:
  __device__ PAR_DETAIL_INLINE void set(const T& value) {
    room_.value = value;
    if constexpr (is_widened) room_.value = opaque(room_.value);
  }
  __device__ PAR_DETAIL_INLINE void take(const held& other) { room_.value = other.room_.value; }
  __device__ PAR_DETAIL_INLINE T get() const { return static_cast<T>(room_.value); }

  /// It tells the compiler that nothing needs masking.
  __device__ PAR_DETAIL_INLINE T get_valid() const {
    if constexpr (is_widened && PAR_DETAIL_DEVICE_PASS) {
      const bool fits = room_.value == static_cast<T>(room_.value);
      __builtin_assume(fits);
    }
    return get();
  }

  /// Takes another lane's.
  template <std::uint32_t (*Read)(std::uint32_t, unsigned)>
  __device__ PAR_DETAIL_INLINE void take_from_neighbour(const held& own) {
    room_.value = as_words<stored>::template changed<Read>(own.room_.value, 1);
  }

 private:
  cell<stored> room_;
};

template <class T, int Count>
struct alignas(run_alignment(sizeof(T) * Count)) cell_run {
  static constexpr int size = sizeof(T), piece = size % 4 == 0 ? 4 : size % 2 == 0 ? 2 : 1;
  using piece_type = bits_type<std::array<char, piece>>;
  static_assert(size * Count % 4 == 0);
  std::uint32_t words[size * Count / 4];

  __device__ PAR_DETAIL_INLINE static cell_run at(const T* aligned) {
    return *reinterpret_cast<const cell_run*>(aligned);
  }
  __device__ PAR_DETAIL_INLINE void store(T* aligned) const { *reinterpret_cast<cell_run*>(aligned) = *this; }

  // These two go element by element. After one memcpy, the compiler would keep small elements packed.

  __device__ PAR_DETAIL_INLINE T get(int number) const {
    piece_type pieces[size / piece];
#pragma unroll
    for (int k = 0; k < size / piece; ++k) {
      const int byte = number * size + k * piece;
      pieces[k] = static_cast<piece_type>(words[byte / 4] >> byte % 4 * 8);
    }
    cell<T> whole;
    memcpy(static_cast<void*>(&whole.value), pieces, size);
    return whole.value;
  }

  /// They are set in order.
  __device__ PAR_DETAIL_INLINE void set(int number, const T value) {
    piece_type pieces[size / piece];
    memcpy(pieces, static_cast<const void*>(&value), size);
#pragma unroll
    for (int k = 0; k < size / piece; ++k) {
      const int byte = number * size + k * piece;
      words[byte / 4] = (byte % 4 != 0 ? words[byte / 4] : 0) + (std::uint32_t{pieces[k]} << byte % 4 * 8);
    }
  }
};

/// A plain copy of `Planes` planes of `Area` held cells, for windows to point into. It takes no instructions.
template <class T, int Planes, int Area>
struct neighbourhood {
  cell<T> at[Planes * Area];

  /// The planes are a ring, which starts at `oldest`.
  __device__ PAR_DETAIL_INLINE neighbourhood(const held<T>* planes, int oldest = 0) {
#pragma unroll
    for (int k = 0; k < Planes * Area; ++k) at[k].value = planes[(oldest * Area + k) % (Planes * Area)].get_valid();
  }
};

/// Asks for some rows of a plane, in each array that the body may read there.
template <class Body, int Rows, int Count>
__device__ PAR_DETAIL_INLINE void prefetch_companions([[maybe_unused]] const stencil_companion (&all)[Count],
                                                      [[maybe_unused]] int z, [[maybe_unused]] int y,
                                                      [[maybe_unused]] int x) {
  if constexpr (!std::is_empty_v<Body>) {
#pragma unroll
    for (const stencil_companion& other : all) {
      if (other.start == nullptr) continue;
      const std::byte* const first = other.start + index_t{z} * other.plane_bytes + index_t{x} * other.element_bytes;
#pragma unroll
      for (int row = 0; row < Rows; ++row) prefetch_line(first + index_t{y + row} * other.row_bytes);
    }
  }
}

/// A block's dynamic shared memory.
template <class T>
__device__ PAR_DETAIL_INLINE T* stencil_room() {
  extern __shared__ __align__(16) unsigned char par_stencil_room[];
  return reinterpret_cast<T*>(par_stencil_room);
}

}  // namespace par::detail
#endif
