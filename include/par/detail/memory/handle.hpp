// Ownership and addressing, shared by array and view.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/memory/member_tag.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/element.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace par::detail {

#ifdef PAR_CHECKED
/// Read as text, since to `#if` a word such as ON is 0.
constexpr bool checks_bounds = [](std::string_view value) {
  constexpr std::string_view negatives[] = {"0", "OFF", "off", "FALSE", "false", "NO", "no"};
  for (const std::string_view negative : negatives) {
    if (value == negative) return false;
  }
  return true;
}(PAR_DETAIL_EXPANDED_TEXT(PAR_CHECKED));
#elif defined(PAR_DETAIL_DEBUG_BUILD)
constexpr bool checks_bounds = true;
#else
constexpr bool checks_bounds = false;
#endif

/// One value for each axis.
template <int Rank>
struct per_axis {
  index_t on[Rank];
};

/// Extents and strides, in elements. An array is row-major, so it stores no strides.
template <int Rank, bool Strided>
struct geometry {
  per_axis<Rank> extent{};

  PAR_FN PAR_DETAIL_INLINE index_t stride(int axis) const {
    index_t product = 1;
    for (int inner = Rank - 1; inner > axis; --inner) product *= extent.on[inner];
    return product;
  }

  /// Where the row that holds `index` starts, if an element takes `size`. Scaling the row's length, and not the
  /// result, is work that the compiler can do outside a loop over rows.
  PAR_FN PAR_DETAIL_INLINE index_t row_start(const per_axis<Rank>& index, index_t size) const {
    index_t row = 0;
    for (int axis = 0; axis + 1 < Rank; ++axis) row = row * extent.on[axis] + index.on[axis];
    return row * (extent.on[Rank - 1] * size);
  }
};

template <int Rank>
struct geometry<Rank, true> {
  per_axis<Rank> extent{}, strides{};

  PAR_FN PAR_DETAIL_INLINE index_t stride(int axis) const { return strides.on[axis]; }

  PAR_FN PAR_DETAIL_INLINE index_t row_start(const per_axis<Rank>& index, index_t size) const {
    index_t start = 0;
    for (int axis = 0; axis + 1 < Rank; ++axis) start += index.on[axis] * (strides.on[axis] * size);
    return start;
  }
};

// Records are filled number by number, since zeroing one first takes longer than all the rest.
template <int Rank>
PAR_DETAIL_INLINE index_t along_axis(const per_axis<Rank>& values, int axis) {
  return axis < Rank ? values.on[axis] : 0;
}

/// Asks the owner for one element, and returns the address of the first. It takes values and not the handle, so that
/// the handle can stay in registers.
template <class T, int Rank>
PAR_DETAIL_OUT_OF_LINE T* reach_element(reference to, per_axis<Rank> index, per_axis<Rank> extent, index_t element) {
  access wanted{to.data,
                !std::is_const_v<T>,
                sizeof(T),
                Rank,
                {along_axis(index, 0), along_axis(index, 1), along_axis(index, 2), along_axis(index, 3)},
                {along_axis(extent, 0), along_axis(extent, 1), along_axis(extent, 2), along_axis(extent, 3)},
                element,
                std::is_scalar_v<T> && sizeof(T) <= 16};
#if defined(__GNUC__) && !defined(__clang__) && !PAR_DETAIL_GPU_COMPILER
  if constexpr (std::is_class_v<T> && std::is_trivially_copyable_v<T> && !std::is_const_v<T>) {
    wanted.mark_value_bits = [](void* room) {
      __builtin_memset(room, 0xFF, sizeof(T));
      __builtin_clear_padding(static_cast<T*>(room));
    };
  }
#endif
  return reinterpret_cast<T*>(to.owner->reach(wanted));
}

/// Selects the constructor that takes over a count on the owner, where others add one.
struct adopt_t {};

template <class T, int Rank, bool Strided>
class handle {
  static_assert(element<T>,
                "par: an array's elements must be trivially copyable, as numbers and plain structs are; "
                "a par::vector can hold vectors, and par::copyable_as_bytes admits a type of your own");
  static_assert(!PAR_DETAIL_GPU_COMPILER || !std::is_same_v<std::remove_const_t<T>, long double>,
                "par: a GPU has no long double, and would misread these elements; use double");
  static_assert(Rank >= 1 && Rank <= max_rank, "par: an array has 1 to 4 axes");
  static_assert(alignof(T) <= 256, "par: an array's elements can be aligned to 256 bytes at most");

 public:
  using geometry_type = geometry<Rank, Strided>;

  handle() = default;
  handle(adopt_t, reference to, const geometry_type& shape) noexcept : to_(to), shape_(shape) {
    renew_tag();
    report_birth();
  }
  PAR_FN PAR_DETAIL_INLINE handle(reference to, const geometry_type& shape) noexcept : to_(to), shape_(shape) {
#if !PAR_DETAIL_DEVICE_PASS
    if (to_.owner != nullptr) report_copy();
#endif
  }

  // On a GPU a handle is plain bytes, which lets the device pass check that a whole body is.
#if !PAR_DETAIL_DEVICE_PASS
  // The flag tells the optimiser that a CPU loop's handles have no owner, so every check on one folds away.
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE handle(const handle& other) noexcept
      : handle({other.to_.data, owner_for_copy(other.to_.owner)}, copy_of(other.shape_)) {}

  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE handle(handle&& other) noexcept
      : to_{other.to_.data, other.to_.owner}, shape_(copy_of(other.shape_)) {
    if (!has_control(to_)) return;
    renew_tag();
    report_birth();
    other.exchange({}, {});
  }

  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE handle& operator=(handle other) noexcept {
    const reference outgoing = to_;
    exchange(other.to_, other.shape_);
    if (has_control(other.to_)) clear_tag(other.tag_);
    other.to_ = outgoing;
    return *this;
  }

  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE ~handle() {
    // It must not pass its own address, which would keep a body's handles out of registers.
    if (owner_for_copy(to_.owner) == nullptr) return;
    release(to_.owner);
    clear_tag(tag_);
  }
#endif

  PAR_FN PAR_DETAIL_INLINE friend const reference& reference_of(const handle& of) { return of.to_; }
  PAR_FN PAR_DETAIL_INLINE friend const geometry_type& geometry_of(const handle& of) { return of.shape_; }
  friend layout layout_of(const handle& of) { return of.describe(); }

 protected:
  /// Fails unless `at` is an index along `axis`.
  PAR_FN PAR_DETAIL_INLINE bool check_index(int axis, index_t at) const {
    if (static_cast<std::uint64_t>(at) < static_cast<std::uint64_t>(shape_.extent.on[axis])) [[likely]]
      return true;
#if PAR_DETAIL_DEVICE_PASS
    report_bounds(to_.data, shape_.extent, axis, at);
    end_own_thread();
    return false;
#else
    refuse_index(to_, describe(), axis, at);
#endif
  }

  PAR_FN PAR_DETAIL_INLINE T& element_at(const per_axis<Rank>& index) const {
    if constexpr (checks_bounds) {
      for (int axis = 0; axis < Rank; ++axis) {
        [[maybe_unused]] const bool inside = check_index(axis, index.on[axis]);
#if PAR_DETAIL_DEVICE_PASS
        if (!inside) return spare_element<T>();
#endif
      }
    }
    const index_t column = index.on[Rank - 1];
#if PAR_DETAIL_DEVICE_PASS
    // The row is found in bytes, or the compiler folds its start into the column and loses sight of neighbours.
    T* row = reinterpret_cast<T*>(probed_address(to_.data) + shape_.row_start(index, sizeof(T)));
    const bool regular = in_wide_kernel() & (!Strided || reinterpret_cast<std::uintptr_t>(to_.owner) != irregular);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
    // The optimiser for these cards drops a promise whose result is not used. Some kernels keep only the one about
    // the row, and others only the one about the first element.
    if (regular) {
      auto* const first = static_cast<std::byte*>(__builtin_assume_aligned(to_.data, wide_bytes));
      const index_t offset = shape_.row_start(index, sizeof(T)) & -index_t{wide_bytes};
      row = static_cast<T*>(__builtin_assume_aligned(first + offset, wide_bytes));
    }
#else
    static_cast<void>(__builtin_assume_aligned(regular ? row : nullptr, wide_bytes));
#endif
    return row[column * (regular ? 1 : shape_.stride(Rank - 1))];
#else
    const index_t element = shape_.row_start(index, 1) + column * shape_.stride(Rank - 1);
    if (to_.owner == nullptr) return reinterpret_cast<T*>(to_.data)[element];
    if (std::byte* host = open_host_copy()) [[likely]] {
      return reinterpret_cast<T*>(host + to_.offset())[element];
    }
    return reach_element<T>(to_, index, shape_.extent, element)[element];
#endif
  }

  PAR_FN PAR_DETAIL_INLINE T* first_element() const {
#if PAR_DETAIL_DEVICE_PASS
    return reinterpret_cast<T*>(probed_address(to_.data));
#else
    if (to_.owner != nullptr) {
      std::byte* host = open_host_copy();
      host = host != nullptr ? host + to_.offset() : to_.owner->reach({to_.data, writable});
      std::atomic<bool>& given = to_.owner->gave_pointer;
      if (writable && !given.load(std::memory_order_relaxed)) given.store(true, std::memory_order_relaxed);
      return reinterpret_cast<T*>(host);
    }
    return reinterpret_cast<T*>(to_.data);
#endif
  }

  /// The reference for a window that starts `elements` further on.
  PAR_FN PAR_DETAIL_INLINE reference window_at(index_t elements) const {
    const index_t bytes = elements * static_cast<index_t>(sizeof(T));
#if PAR_DETAIL_DEVICE_PASS
    return {to_.data + bytes, reinterpret_cast<control*>(irregular)};
#else
    if (to_.owner == nullptr) return {to_.data + bytes, nullptr};
    return {reference::as_data(to_.offset() + static_cast<std::size_t>(bytes)), to_.owner};
#endif
  }

  /// False inside a body, where elements are simply there.
  bool is_unbound() const { return has_control(to_) && to_.owner->counted; }

  layout describe() const {
    const auto stride = [&](int axis) { return axis < Rank ? shape_.stride(axis) : 0; };
    return {Rank,
            {along_axis(shape_.extent, 0), along_axis(shape_.extent, 1), along_axis(shape_.extent, 2),
             along_axis(shape_.extent, 3)},
            {stride(0), stride(1), stride(2), stride(3)},
            sizeof(T),
            alignof(T),
            sizeof(handle),
            writable,
            pointer_free<std::remove_const_t<T>>};
  }

  // This and copy_of use masks, because a branch on a flag stays in a loop after its sides have become the same.
  PAR_DETAIL_INLINE static control* owner_for_copy(control* owner) {
    return reinterpret_cast<control*>(reinterpret_cast<std::uintptr_t>(owner) &
                                      (std::uintptr_t{mode.copying_bound} - 1));
  }

  reference to_;
  std::uint64_t tag_ = 0;
  geometry_type shape_;

 private:
  static constexpr bool writable = !std::is_const_v<T>;

  PAR_DETAIL_INLINE std::byte* open_host_copy() const {
    std::byte* host = (writable ? to_.owner->writable : to_.owner->readable).load(std::memory_order_acquire);
    return mode.guard == nullptr ? host : nullptr;
  }

  PAR_DETAIL_OUT_OF_LINE void report_copy() noexcept {
    if (!share(to_)) report_found(to_, describe());
    renew_tag();
  }

  PAR_DETAIL_INLINE void renew_tag() noexcept {
    constexpr std::uint64_t type = member_tag::type_bits<T>(Strided ? member_kind::view : member_kind::array, Rank);
    has_control(to_) ? static_cast<void>(tag_ = member_tag::at(&tag_, type)) : clear_tag(tag_);
  }

  // Number by number, because the optimiser does not follow a constant through the copy of a whole struct.
  PAR_DETAIL_INLINE static geometry_type copy_of(const geometry_type& from) {
    return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      geometry_type to{{{from.extent.on[Axes]...}}};
      if constexpr (Strided) {
        to.strides = {{from.strides.on[Axes]...}};
        const index_t gap = from.strides.on[Rank - 1] - 1;
        to.strides.on[Rank - 1] = 1 + (gap & (index_t{mode.copying_dense} - 1));
        mode.copied_gaps |= gap;
      }
      return to;
    }(std::make_integer_sequence<int, Rank>{});
  }

  PAR_DETAIL_INLINE void report_birth() const noexcept {
    if (is_recording()) note_birth(&to_);
  }

  PAR_DETAIL_INLINE void exchange(reference to, const geometry_type& shape) noexcept {
    const bool is_tagged = has_control(to_) || has_control(to);
    if (is_tagged && is_recording()) note_reassignment(&to_, to_, to);
    to_ = to;
    shape_ = shape;
    if (is_tagged) renew_tag();
  }
};

template <class T, int Rank, bool Strided>
std::true_type derives_from_handle(const handle<T, Rank, Strided>*);
std::false_type derives_from_handle(const void*);

/// An array or a view.
template <class T>
concept any_handle = std::is_class_v<std::remove_cvref_t<T>> &&
                     decltype(derives_from_handle(static_cast<const std::remove_cvref_t<T>*>(nullptr)))::value;

}  // namespace par::detail
