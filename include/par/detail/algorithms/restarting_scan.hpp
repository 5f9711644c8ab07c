// A scan that starts afresh on each line or segment: one scan of values that carry a mark at each start.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/steps.hpp>
#include <par/par.hpp>

#include <source_location>
#include <type_traits>
#include <utility>

namespace par::detail {

/// Zeros are starts, so items outside every segment never meet the operation.
template <class T>
struct marked {
  T value;
  bool continues;
};

template <class Operation>
struct restarting {
  Operation operation;

  template <class T>
  PAR_FN PAR_DETAIL_PASSES_ON marked<T> operator()(const marked<T>& left, const marked<T>& right) const {
    // Only the device pass can see into a __device__ lambda.
    if constexpr (PAR_DETAIL_DEVICE_PASS || !is_device_lambda<Operation>) {
      if (right.continues) return {combined_as<T>(operation(left.value, right.value)), left.continues};
    }
    return right;
  }
};

/// Moves an element to its place in the scan, or its result back. `Initial` is nothing for an inclusive scan.
template <bool Back, class T, class Initial, class Operation>
struct scan_mover {
  view<marked<T>> line;
  Initial initial;
  restarting<Operation> join;

  PAR_FN PAR_DETAIL_PASSES_ON void move(T& element, index_t place, bool is_first) const {
    if constexpr (!Back) {
      line[place] = {element, !is_first};
    } else if constexpr (std::is_same_v<Initial, nothing>) {
      element = line[place].value;
    } else {
      element = is_first ? initial : join(marked<T>{initial, false}, {line[place - 1].value, true}).value;
    }
  }
};

template <class Axes>
struct move_along;

template <std::size_t... Axes>
struct move_along<std::index_sequence<Axes...>> {
  range axes[sizeof...(Axes)];
  int axis;

  template <class Values, class Mover>
  PAR_FN PAR_DETAIL_PASSES_ON void operator()(decltype(index_t{Axes})... steps, const Values& values,
                                              const Mover& mover) const {
    index_t line = 0, along = 0, length = 0;
    ((Axes == axis ? (along = steps, length = axes[Axes].size()) : line = line * axes[Axes].size() + steps), ...);
    mover.move(values(axes[Axes][steps]...), line * length + along, along == 0);
  }
};

struct move_in_segment {
  template <class T, class Offsets, class Mover>
  PAR_FN PAR_DETAIL_PASSES_ON void operator()(int segment, index_t k, view<T> values, const Offsets& offsets,
                                              const Mover& mover) const {
    PAR_ASSERT(k >= 0 && k < values.size(), "a scan's segments reach outside its array");
    mover.move(values[k], k, k == static_cast<index_t>(offsets[segment]));
  }
};

template <class T>
concept restarting_space = requires { typename T::is_space; };

inline namespace PAR_DETAIL_COMPILER {

/// `for_each_item(mover)` calls the mover for each item.
template <class T, class Initial, class Operation, class Loop>
void scan_marked(index_t size, const Initial& initial, const Operation& operation, const Loop& for_each_item,
                 const std::source_location& where) {
  works_in_place<!std::is_const_v<T>>();
  if constexpr (check_operation<Operation, T>()) {
    const array<marked<T>> line(size);
    for_each_item(scan_mover<false, T, nothing, add>{line, {}, {}});
    scan(line, nothing{}, restarting<Operation>{operation}, where);
    for_each_item(scan_mover<true, T, Initial, Operation>{line, initial, {operation}});
  }
}

template <class T, int Rank, class Initial, class Operation>
void scan_each(const view<T, Rank>& values, const along<Rank>& lines, const Initial& initial,
               const Operation& operation, const std::source_location& where) {
  const index_space indices = erase_rank(lines.indices);
  if (indices.size() == 0) return;
  [&]<std::size_t... Axes>(std::index_sequence<Axes...> axes) {
    for (int axis = 0; axis < Rank; ++axis) {
      const range& each = indices.axes[axis];
      for (const index_t end : {each.first(), each[each.size() - 1]}) {
        if (end < 0 || end >= values.extent(axis)) refuse_scan_space(indices, erase_rank(values.shape()));
      }
    }
    const move_along<decltype(axes)> body{{indices.axes[Axes]...}, lines.axis};
    const ndrange<Rank> steps(lines.indices.extent(Axes)...);
    scan_marked<T>(
        indices.size(), initial, operation,
        [&](const auto& mover) { par::for_each(steps, body, values, mover, where); }, where);
  }(std::make_index_sequence<Rank>{});
}

template <class T, class Offset, class Initial, class Operation>
void scan_each(const view<T>& values, const segments<Offset>& runs, const Initial& initial, const Operation& operation,
               const std::source_location& where) {
  scan_marked<T>(
      values.size(), initial, operation,
      [&](const auto& mover) { par::for_each(runs, move_in_segment{}, values, runs.offsets, mover, where); }, where);
}

template <class T, int Rank, class Space, class Initial, class Operation>
void restarting_scan(const view<T, Rank>& values, const Space& space, const Initial& initial,
                     const Operation& operation, const std::source_location& where) {
  if constexpr (scans_as_float<T, Operation>) {
    through_floats(values, where, [&](const view<float, Rank>& floats) {
      scan_each(floats, space, as_float(initial), operation, where);
    });
  } else {
    scan_each(values, space, initial, operation, where);
  }
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail

namespace par {

template <class T>
inline constexpr bool pointer_free<detail::marked<T>> = pointer_free<T>;

}  // namespace par
