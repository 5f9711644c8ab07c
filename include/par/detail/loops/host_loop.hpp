// The loops that call a body on the host.
#pragma once

#include <par/config.hpp>
#include <par/detail/host/local_images.hpp>
#include <par/detail/host/vectors.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <exception>
#include <type_traits>
#include <utility>

namespace par::detail {

template <class Use, class Closure>
PAR_DETAIL_PASSES_ON void call_catching(const Use& use, const Closure& body, std::exception_ptr& failure) noexcept {
  try {
    use(body);
  } catch (...) {
    failure = std::current_exception();
  }
}

// bound_copy is not forced inline, so that clang simplifies it first. Otherwise the handles would become plain values
// only after the vectoriser had run.
template <bool Dense, class Closure>
inline Closure bound_copy(const Closure& shared) noexcept {
  struct scope {
    PAR_DETAIL_INLINE ~scope() { mode.copying_bound = mode.copying_dense = false; }
  } const until_copied;
  mode.copying_bound = true;
  mode.copying_dense = Dense;
  return shared.copy_in_line();
}

/// Keeps its caller's flattening away from bound_copy.
template <bool Dense, class Closure>
PAR_DETAIL_INLINE Closure call_bound_copy(const Closure& shared) noexcept {
  return bound_copy<Dense>(shared);
}

/// Calls `use` with a closure whose handles the optimiser knows to be bound, so that they cost what pointers do.
/// With `Dense` it also knows that their last strides are 1.
template <class Closure, bool Dense = false, class Use>
PAR_DETAIL_PASSES_ON void with_bound_copy(const void* erased, const Use& use) {
  const Closure& shared = *static_cast<const Closure*>(erased);
  if constexpr (std::is_nothrow_copy_constructible_v<Closure>) {
    // Unwinding would call the copy's destructor out of line, and the copy could not stay in registers.
    std::exception_ptr failure;
    {
      const Closure own = call_bound_copy<Dense>(shared);
      call_catching(use, own, failure);
      // The destructors then fold away as the constructors did. Their volatile stores would keep the copy in memory.
      mode.copying_bound = true;
    }
    mode.copying_bound = false;
    if (failure) std::rethrow_exception(failure);
  } else {
    use(shared);
  }
}

/// How an adapter holds its closure. A loop makes the handles cheap by copying them, so where the copy cannot throw,
/// the adapter needs the closure itself.
template <class Closure>
using held_for_copying = std::conditional_t<std::is_nothrow_copy_constructible_v<Closure>, Closure, const Closure&>;

template <class Closure>
bool is_dense(const void* closure) {
  mode.copied_gaps = 0;
  with_bound_copy<Closure>(closure, [](const Closure& /*body*/) {});
  return mode.copied_gaps == 0;
}

template <class Closure, int Rank, class OuterAxes = std::make_index_sequence<Rank - 1>>
struct host_loop;

template <class Closure, int Rank, std::size_t... Outer>
struct host_loop<Closure, Rank, std::index_sequence<Outer...>> {
  template <std::size_t Axis>
  using index_type = index_type_of<Closure, Rank, Axis>;
  using column_type = index_type<Rank - 1>;
  // An int counter spares the vectoriser a conversion for each element.
  using counter_type = std::conditional_t<std::is_same_v<column_type, int>, int, index_t>;

  static void run_index(const void* closure, const index_t* index) {
    static_cast<const Closure*>(closure)->on_host(static_cast<index_type<Outer>>(index[Outer])...,
                                                  static_cast<column_type>(index[Rank - 1]));
  }

  static void run_positions(const void* closure, const index_space& space, index_t begin, index_t end,
                            index_t& failed) {
    const bool dense = is_dense_over(closure, space);
    if (dense && try_in_clone(closure, space, begin, end, failed)) return;
    (dense ? run_copy<true> : run_copy<false>)(closure, space, begin, end, failed);
  }

  static bool is_dense_over(const void* closure, const index_space& space) {
    return space.axes[Rank - 1].step() == 1 && is_dense<Closure>(closure);
  }

  /// For a dense loop.
  static bool try_in_clone(const void* closure, const index_space& space, index_t begin, index_t end, index_t& failed) {
    if constexpr (has_objects<Closure>) {
      // A run over no positions asks the clone whether it is safe.
      return try_with_objects(closure, space, begin, begin, failed) &&
             try_with_objects(closure, space, begin, end, failed);
    } else {
      const auto in_clone = [&](const void* rebuilt) PAR_DETAIL_FLATTEN {
        with_bound_copy<Closure, true>(
            rebuilt, [&](const Closure& body) PAR_DETAIL_FLATTEN { run_rows<true>(body, space, begin, end, failed); });
      };
      return try_clone<Closure>(mode.vectors, closure, in_clone);
    }
  }

 private:
  static constexpr index_t longest_run = index_t{1} << 30;
  /// A reduction's closure combines its values after every few indices.
  static constexpr bool takes_blocks = requires(const Closure& body) { body.end_block(); };

  PAR_DETAIL_OUT_OF_LINE static bool try_with_objects(const void* closure, const index_space& space, index_t begin,
                                                      index_t end, index_t& failed) {
    bool is_safe = false;
    if constexpr (has_local_images<Closure> && std::is_nothrow_copy_constructible_v<Closure>) {
      const auto in_clone = [&](const void* /*no_words*/) PAR_DETAIL_FLATTEN {
        with_bound_copy<Closure, true>(closure, [&](const Closure& body) PAR_DETAIL_FLATTEN {
          is_safe =
              with_local_images(body, [&]() PAR_DETAIL_FLATTEN { run_rows<true>(body, space, begin, end, failed); });
        });
      };
      try_clone<Closure, std::index_sequence<>>(mode.vectors, nullptr, in_clone);
    }
    return is_safe;
  }

  template <bool Dense>
  PAR_DETAIL_FLATTEN static void run_copy(const void* closure, const index_space& space, index_t begin, index_t end,
                                          index_t& failed) {
    with_bound_copy<Closure, Dense>(closure,
                                    [&](const Closure& body) { run_rows<Dense>(body, space, begin, end, failed); });
  }

  template <std::size_t Axis>
  PAR_DETAIL_INLINE static index_type<Axis> outer_index(const range* axes, const index_t* at) {
    return static_cast<index_type<Axis>>(axes[Axis][at[Axis]]);
  }

  template <bool Dense>
  PAR_DETAIL_PASSES_ON static void run_rows(const Closure& body, const index_space& space, index_t position,
                                            index_t end, index_t& failed) {
    const range axes[Rank] = {space.axes[Outer]..., space.axes[Rank - 1]};
    const range columns = axes[Rank - 1];
    index_t at[Rank];
    index_t rest = position;
    for (int axis = Rank - 1; axis > 0; rest /= axes[axis--].size()) at[axis] = rest % axes[axis].size();
    at[0] = rest;

    counter_type done = 0;
    try {
      while (position < end) {
        index_t run = columns.size() - at[Rank - 1];
        if (run > end - position) run = end - position;
        if (run > longest_run) run = longest_run;
        if constexpr (takes_blocks) run = body.next_block(run);
        run_columns<Dense>(body, columns, at[Rank - 1], static_cast<counter_type>(run), done,
                           outer_index<Outer>(axes, at)...);
        if constexpr (takes_blocks) body.end_block();
        position += run;
        at[Rank - 1] += run;
        for (int axis = Rank - 1; axis > 0 && at[axis] == axes[axis].size(); --axis) {
          at[axis] = 0;
          ++at[axis - 1];
        }
      }
    } catch (...) {
      failed = position + done;
      throw;
    }
  }

  template <bool Dense>
  PAR_DETAIL_PASSES_ON static void run_columns(const Closure& body, const range& columns, index_t start,
                                               counter_type count, counter_type& done, index_type<Outer>... outer) {
    if constexpr (Dense) {
      const auto first = static_cast<counter_type>(columns.first() + start);
      for (done = 0; done < count; ++done) body.on_host(outer..., static_cast<column_type>(first + done));
    } else {
      for (done = 0; done < count; ++done) body.on_host(outer..., static_cast<column_type>(columns[start + done]));
    }
  }
};

}  // namespace par::detail
