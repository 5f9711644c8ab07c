// `append_to` for a vector. The loop fills a buffer that grows, and the vector takes its items afterwards.
#pragma once

#include <par/append_buffer.hpp>
#include <par/config.hpp>
#include <par/detail/launch/arguments.hpp>
#include <par/detail/launch/growth.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>

namespace par::detail {

template <class T>
class vector_appender : public appender<T> {
  using list = typename appender<T>::stage;

 public:
  vector_appender() : appender<T>(append_buffer<T>(1)) {}

  struct stage : list {
    static constexpr bool grows = true;

    static stage_request request(vector_appender& of) {
      stage_request wanted = list::request(of);
      wanted.start_growth = [](const void* argument, const std::source_location& /*where*/) -> growth* {
        return new buffer_growth(*static_cast<const vector_appender*>(argument));
      };
      return wanted;
    }
#if PAR_DETAIL_GPU_COMPILER
    __device__ PAR_DETAIL_INLINE void open(vector_appender& own, unsigned owner) {
      list::open(own, owner);
      list::redirect(own, own.growing_);
      const bool has_segments = own.growing_.segments != nullptr;
      __builtin_assume(has_segments);
    }
#endif
  };

  /// After the loop. The buffer's handle does not know how far its memory has grown.
  view<const T> items() const { return {reference_of(this->buffer_.room_), {{{this->buffer_.pushed_.get(0)}}, {{1}}}}; }

 private:
  class buffer_growth final : public growth {
   public:
    explicit buffer_growth(const vector_appender& of) : growth("the vector"), pushed_(of.buffer_.pushed_) {
      lists = {{reference_of(of.buffer_.room_), sizeof(T), 1}};
    }

    /// Most loops push at most one item for each index.
    index_t prepare(const loop_progress& loop) override {
      growing_list& own = lists[0];
      const auto wanted = static_cast<index_t>(
          std::bit_ceil((std::min)(static_cast<std::size_t>(loop.left) + 1024, loop.spare_bytes / sizeof(T) / 2)));
      // A search, and a loop that chooses its device, come here once for each part.
      const index_t kept = pushed_.get(0);
      own.capacity = (std::max)(own.capacity, static_cast<index_t>(std::bit_ceil(static_cast<std::size_t>(kept))));
      if (wanted <= own.capacity) return loop.left;
      resize_memory(own.items, wanted * sizeof(T), kept * sizeof(T));
      own.capacity = wanted;
      return loop.left;
    }
    void attach(void* argument) const override {
      auto& bound = *static_cast<vector_appender*>(argument);
      bound.growing_ =
          as_raw(lists[0], reference_of(bound.buffer_.room_).data, reference_of(bound.buffer_.pushed_).data);
    }
    void settle(const loop_progress& /*loop*/, bool /*are_whole*/) override {}

   private:
    array<index_t> pushed_;
  };
};

template <class T>
struct passing<vector_appender<T>> {
  using stage = typename vector_appender<T>::stage;
};

template <class Vector>
struct appended_vector {
  Vector& values;
};

template <class Vector>
struct passing<appended_vector<Vector>> {
  using T = typename Vector::value_type;
  using type = vector_appender<T>;

  static void check(const appended_vector<Vector>& argument, auto&... all) {
    if (mode.guard != nullptr) refuse("a recording, or a body, cannot append to a vector; use a par::append_buffer");
    if ((borrows_from(argument.values, all) || ...))
      refuse(
          "a loop appends to a std::vector that it also gets as an argument; append to another, and join the two "
          "afterwards");
  }
  static type pass(const appended_vector<Vector>& /*argument*/, const loan& /*memory*/) { return {}; }

  static void finish(const appended_vector<Vector>& argument, const type& passed,
                     const std::source_location& /*where*/) {
    const view<const T> items = passed.items();
    Vector& values = argument.values;
    const std::size_t before = values.size(), count = items.size();
    if (count == 0) return;
    if constexpr (std::is_default_constructible_v<T>) {
      values.resize(before + count);
    } else {
      values.resize(before + count, items.get(0));
    }
    try {
      if constexpr (any_vector<Vector>) {
        copy_bytes(reference_of(items), reference_of(view<T>(values).slice(before, before + count)), count * sizeof(T));
      } else {
        read_bytes(reference_of(items), values.data() + before, count * sizeof(T));
      }
    } catch (...) {
      values.erase(values.begin() + before, values.end());
      throw;
    }
  }

 private:
  /// Its elements would move while the call still has to write them back.
  template <class Other>
  static bool borrows_from([[maybe_unused]] const Vector& values, [[maybe_unused]] Other& other) {
    if constexpr (is_vector<Vector> && lent<Other>) {
      const void *const first = values.data(), *const last = values.data() + values.size(),
                        *const theirs = other.data();
      return !other.empty() && !std::less{}(theirs, first) && std::less{}(theirs, last);
    } else if constexpr (is_vector<Vector> && any_handle<Other>) {
      return !values.empty() && other.size() > 0 &&
             open_if_within(reference_of(other), values.data(), values.size() * sizeof(T));
    } else {
      return false;
    }
  }
};

}  // namespace par::detail

namespace par {

/// The memory of its stage overlaps no array.
template <class T>
inline constexpr bool pointer_free<detail::vector_appender<T>> = true;

}  // namespace par
