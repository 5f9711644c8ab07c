// A std::vector whose elements move between the host and the device by themselves.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/vector_base.hpp>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace par {

/// It has std::vector's members, and their meaning. A loop takes it as an argument, where it arrives as a view, or
/// through std::ref, alone or inside an object. A body can use its elements, but cannot change its size.
/// A pointer, reference or iterator into it lasts only until the next loop that uses it.
template <class T>
class vector : public detail::vector_base<T> {
  using base = detail::vector_base<T>;
  using base::raw;
  using base::words_;

 public:
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = T*;
  using const_iterator = const T*;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;

  using base::begin;
  using base::end;
  using base::size;

  // It is not defaulted, so that nvcc never takes it for device code.
  vector() noexcept {}  // NOLINT(modernize-use-equals-default)
  explicit vector(size_type count) : vector() { resize(count); }
  vector(size_type count, const T& value) : vector() { resize(count, value); }
  template <std::input_iterator Iterator>
  vector(Iterator first, Iterator last) : vector() {
    append(first, last);
  }
  vector(std::initializer_list<T> values) : vector(values.begin(), values.end()) {}
#if PAR_DETAIL_DEVICE_PASS
  // These serve only the kernel that finds a class's virtual tables. No body can use them, for want of a destructor.
  PAR_FN vector(const vector& /*other*/) : base(detail::vector_words{}) {}
  PAR_FN vector(vector&& /*other*/) noexcept : base(detail::vector_words{}) {}
#else
  PAR_DETAIL_HOST_TWIN vector(const vector& other) : vector() { *this = other; }
  PAR_DETAIL_HOST_TWIN vector(vector&& other) noexcept : vector() { exchange(other, true); }
#endif

  ~vector() {
    if (words_.data == nullptr || (words_.owner() != nullptr && detail::abandon(words_))) return;
    std::destroy_n(raw(), size());
    detail::free_elements(type(), words_.data);
  }

  vector& operator=(const vector& other) {
    if (this == &other) return *this;
    if (other.stays_on_device()) {
      detail::rebuild_on_device(words_, other.words_, other.size(), other.size(), nullptr);
    } else {
      assign(other.begin(), other.end());
    }
    return *this;
  }
  vector& operator=(vector&& other) noexcept {
    vector taken(std::move(other));
    swap(taken);
    return *this;
  }
  vector& operator=(std::initializer_list<T> values) {
    assign(values);
    return *this;
  }

  void assign(size_type count, const T& value) {
    if (stays_on_device()) return detail::rebuild_on_device(words_, words_, 0, count, std::addressof(value));
    const T kept(value);
    clear();
    resize(count, kept);
  }
  template <std::input_iterator Iterator>
  void assign(Iterator first, Iterator last) {
    clear();
    append(first, last);
  }
  void assign(std::initializer_list<T> values) { assign(values.begin(), values.end()); }

  T& at(size_type i) { return (*this)[checked(i)]; }
  const T& at(size_type i) const { return (*this)[checked(i)]; }

  reverse_iterator rbegin() { return reverse_iterator(end()); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  const_reverse_iterator crbegin() const { return rbegin(); }
  reverse_iterator rend() { return reverse_iterator(begin()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  const_reverse_iterator crend() const { return rend(); }

  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  size_type capacity() const noexcept { return words_.capacity(); }
  void reserve(size_type count) {
    if (count > capacity()) reallocate(count);
  }
  void shrink_to_fit() {
    if (size() < capacity()) reallocate(size());
  }

  void clear() {
    prepare_resize(false);
    keep_first(0);
  }

  iterator insert(const_iterator place, const T& value) { return emplace(place, value); }
  iterator insert(const_iterator place, T&& value) { return emplace(place, std::move(value)); }
  iterator insert(const_iterator place, size_type count, const T& value) {
    return insert_by(place, [&] { resize(size() + count, value); });
  }
  template <std::input_iterator Iterator>
  iterator insert(const_iterator place, Iterator first, Iterator last) {
    return insert_by(place, [&] { append(first, last); });
  }
  iterator insert(const_iterator place, std::initializer_list<T> values) {
    return insert(place, values.begin(), values.end());
  }
  template <class... Parts>
  iterator emplace(const_iterator place, Parts&&... parts) {
    return insert_by(place, [&] { emplace_back(std::forward<Parts>(parts)...); });
  }

  iterator erase(const_iterator place) { return erase(place, place + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    prepare_resize();
    T* const gap = raw() + (first - raw());
    if (first != last) keep_first(std::move(gap + (last - first), raw() + size(), gap) - raw());
    return gap;
  }

  PAR_DETAIL_INLINE void push_back(const T& value) { emplace_back(value); }
  PAR_DETAIL_INLINE void push_back(T&& value) { emplace_back(std::move(value)); }
  template <class... Parts>
  PAR_DETAIL_INLINE T& emplace_back(Parts&&... parts) {
    const size_type count = size();
    if (!is_plain() || count == capacity()) [[unlikely]]
      return grow_and_push(T(std::forward<Parts>(parts)...));
    T* const added = std::construct_at(raw() + count, std::forward<Parts>(parts)...);
    words_.size = count + 1;
    return *added;
  }
  void pop_back() {
    prepare_resize();
    keep_first(size() - 1);
  }

  void resize(size_type count) {
    if constexpr (std::is_copy_constructible_v<T>) {
      if (stays_on_device()) return resize(count, T());
    }
    if constexpr (element<T> && std::is_trivially_default_constructible_v<T>) {
      constexpr size_type least_lazy_bytes = 64 << 10;
      if (size() == 0 && count > least_lazy_bytes / sizeof(T))
        return make_room(count), detail::start_as_zeros(words_, count);
    }
    resize_by(count, [](T* first, size_type more) { std::uninitialized_value_construct_n(first, more); });
  }
  void resize(size_type count, const T& value) {
    if (count != size() && stays_on_device()) {
      return detail::rebuild_on_device(words_, words_, (std::min)(size(), count), count, std::addressof(value));
    }
    resize_by(count, [kept = value](T* first, size_type more) { std::uninitialized_fill_n(first, more, kept); });
  }

  void swap(vector& other) noexcept { exchange(other, false); }
  friend void swap(vector& one, vector& other) noexcept { one.swap(other); }

  friend bool operator==(const vector& one, const vector& other) {
    return std::equal(one.begin(), one.end(), other.begin(), other.end());
  }
  friend std::partial_ordering operator<=>(const vector& one, const vector& other) {
    return std::lexicographical_compare_three_way(
        one.begin(), one.end(), other.begin(), other.end(), [](const T& a, const T& b) {
          using order = std::partial_ordering;
          return a < b ? order::less : b < a ? order::greater : order::equivalent;
        });
  }

 private:
  detail::member_tag type() const { return detail::member_tag(words_.tag); }

  size_type checked(size_type i) const {
    if (i >= size()) throw std::out_of_range("par: vector::at was given an index past the last element");
    return i;
  }

  /// Whether it may change as a std::vector does, with no word to the library.
  PAR_DETAIL_INLINE bool is_plain() const {
    return !detail::mode.in_host_body && detail::mode.guard == nullptr && words_.owner() == nullptr;
  }
  bool stays_on_device() const { return element<T> && !is_plain() && detail::is_only_on_device(words_); }
  void prepare_resize(bool keeps_values = true) {
    if (!is_plain()) detail::untrack(words_, keeps_values);
  }

  void exchange(vector& other, bool is_new) noexcept {
    if (detail::mode.in_host_body || detail::mode.guard != nullptr) detail::note_exchange(words_, other.words_, is_new);
    std::swap(words_.data, other.words_.data);
    std::swap(words_.size, other.words_.size);
  }

  void keep_first(size_type count) {
    std::destroy(raw() + count, raw() + size());
    words_.size = count;
  }

  void reallocate(size_type count) {
    if (count > max_size()) throw std::length_error("par: a vector cannot have that many elements; check its size");
    prepare_resize();
    vector larger;
    if (count > 0) larger.words_.data = detail::allocate_elements(type(), count);
    for (T* each = raw(); each != raw() + size(); ++each, ++larger.words_.size) {
      std::construct_at(larger.raw() + larger.size(), std::move_if_noexcept(*each));
    }
    std::swap(words_.data, larger.words_.data);
  }

  void make_room(size_type count) {
    prepare_resize();
    if (count > capacity()) reallocate((std::max)(count, (std::min)(2 * size(), max_size())));
  }

  /// `value` is a copy, since the caller's may have been one of the elements.
  PAR_DETAIL_OUT_OF_LINE T& grow_and_push(T&& value) {
    make_room(size() + 1);
    T* const added = std::construct_at(raw() + size(), std::move(value));
    ++words_.size;
    return *added;
  }

  template <class Construct>
  void resize_by(size_type count, const Construct& construct) {
    if (count == size()) return;
    make_room(count);
    if (count < size()) return keep_first(count);
    construct(raw() + size(), count - size());
    words_.size = count;
  }

  template <class Iterator>
  void append(Iterator first, Iterator last) {
    if constexpr (std::forward_iterator<Iterator>) {
      resize_by(size() + std::distance(first, last),
                [&](T* place, size_type /*more*/) { std::uninitialized_copy(first, last, place); });
    } else {
      for (; first != last; ++first) emplace_back(*first);
    }
  }

  /// `add` appends the new elements, which are then rotated into their place.
  template <class Add>
  iterator insert_by(const_iterator place, const Add& add) {
    const auto before = static_cast<size_type>(place - raw()), old_size = size();
    prepare_resize();
    add();
    std::rotate(raw() + before, raw() + old_size, raw() + size());
    return raw() + before;
  }
};

template <std::input_iterator Iterator>
vector(Iterator, Iterator) -> vector<std::iter_value_t<Iterator>>;

/// As std::erase_if and std::erase. They return how many elements they removed.
template <class T, class Predicate>
std::size_t erase_if(vector<T>& values, Predicate matches) {
  const std::size_t old_size = values.size();
  values.erase(std::remove_if(values.begin(), values.end(), matches), values.end());
  return old_size - values.size();
}

template <class T, class Value>
std::size_t erase(vector<T>& values, const Value& value) {
  return par::erase_if(values, [&](const T& each) { return each == value; });
}

}  // namespace par
