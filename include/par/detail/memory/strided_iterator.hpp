// Walks a view's elements in row-major order.
#pragma once

#include <par/detail/memory/handle.hpp>

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace par::detail {

template <class T, int Rank>
class strided_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  strided_iterator() = default;
  PAR_FN strided_iterator(T* first, const geometry<Rank, true>& shape, bool contiguous, index_t position)
      : first_(first), shape_(shape), position_(position), contiguous_(contiguous) {}

  PAR_FN T& operator[](difference_type ahead) const {
    index_t rest = position_ + ahead, element = 0;
    if (contiguous_) return first_[rest];
    for (int axis = Rank - 1; axis > 0; --axis) {
      element += rest % shape_.extent.on[axis] * shape_.stride(axis);
      rest /= shape_.extent.on[axis];
    }
    return first_[element + rest * shape_.stride(0)];
  }
  PAR_FN T& operator*() const { return (*this)[0]; }
  PAR_FN T* operator->() const { return &(*this)[0]; }

  PAR_FN strided_iterator& operator+=(difference_type ahead) {
    position_ += ahead;
    return *this;
  }
  PAR_FN strided_iterator& operator-=(difference_type back) { return *this += -back; }
  PAR_FN strided_iterator& operator++() { return *this += 1; }
  PAR_FN strided_iterator& operator--() { return *this -= 1; }
  PAR_FN strided_iterator operator++(int) { return ++*this - 1; }
  PAR_FN strided_iterator operator--(int) { return --*this + 1; }

  PAR_FN friend strided_iterator operator+(strided_iterator from, difference_type ahead) { return from += ahead; }
  PAR_FN friend strided_iterator operator+(difference_type ahead, strided_iterator from) { return from += ahead; }
  PAR_FN friend strided_iterator operator-(strided_iterator from, difference_type back) { return from -= back; }
  PAR_FN friend difference_type operator-(const strided_iterator& a, const strided_iterator& b) {
    return a.position_ - b.position_;
  }
  PAR_FN friend bool operator==(const strided_iterator& a, const strided_iterator& b) { return a - b == 0; }
  PAR_FN friend std::strong_ordering operator<=>(const strided_iterator& a, const strided_iterator& b) {
    return a.position_ <=> b.position_;
  }

 private:
  T* first_ = nullptr;
  geometry<Rank, true> shape_;
  index_t position_ = 0;
  bool contiguous_ = true;
};

}  // namespace par::detail
