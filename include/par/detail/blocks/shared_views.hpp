// Views of a block's shared memory.
#pragma once

#include <par/config.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace par::detail {

/// Its address stands for one tile on the host.
template <class Tile, int Which>
inline char tile_key = 0;

/// A view that also goes wherever CUDA's `extern __shared__` pointer does.
template <class T>
class dynamic_shared_view : public view<T> {
 public:
  using view<T>::view;
  PAR_FN PAR_DETAIL_INLINE operator T*() const { return this->first_element(); }
};

/// The shape of a C array, such as `float[16][17]`.
template <class Array, std::size_t... Axes>
PAR_FN PAR_DETAIL_INLINE geometry<sizeof...(Axes), true> geometry_of_array(std::index_sequence<Axes...>) {
  const geometry<sizeof...(Axes), false> packed{{{static_cast<index_t>(std::extent_v<Array, Axes>)...}}};
  return {packed.extent, {{packed.stride(Axes)...}}};
}

}  // namespace par::detail
