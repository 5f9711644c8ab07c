// The kernels of lines.hpp.
#pragma once

#include <par/config.hpp>
#include <par/detail/gpu/kernel_entry.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/reductions/group_tree.hpp>
#include <par/detail/results/lines.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// Leaves the remainder in `count`. Dividing in 32 bits is many times quicker.
__device__ PAR_DETAIL_INLINE index_t take_quotient(index_t& count, index_t each) {
  const index_t quotient = (count | each) >> 32 == 0
                               ? index_t{static_cast<std::uint32_t>(count) / static_cast<std::uint32_t>(each)}
                               : count / each;
  count -= quotient * each;
  return quotient;
}

/// The values of one line. In the wide kernel a position is the index itself, so that the compiler sees aligned runs.
template <class Closure, int Rank, int Kernel, class Axes = std::make_index_sequence<Rank>>
class line_items;

template <class Closure, int Rank, int Kernel, std::size_t... Axes>
class line_items<Closure, Rank, Kernel, std::index_sequence<Axes...>> {
  template <std::size_t Axis>
  using index_type = index_type_of<Closure, Rank, Axis>;

 public:
  using value_type = typename Closure::value_type;
  using position = std::conditional_t<
      (Kernel == wide_rows || Kernel == wide_columns) && (std::is_same_v<index_type<Axes>, int> && ...), int, index_t>;
  using rules = typename decltype(Closure::operation)::rules;

  __device__ PAR_DETAIL_INLINE line_items(const Closure& body, const gpu_box& box, const line_plan& plan,
                                          index_t result)
      : body_(body), box_(box), plan_(plan), result_(result) {
#pragma unroll
    for (int axis = Rank - 1; axis >= 0; --axis) {
      index_t steps = is_reduced(axis) ? 0 : result;
      if (!is_reduced(axis) && axis > 0 && !(axis == 1 && is_reduced(0)))
        result = take_quotient(steps, plan.extent[axis]);
      start_[axis] = box.axes[axis].first + steps * box.axes[axis].step;
    }
  }

  __device__ PAR_DETAIL_INLINE bool can_unroll() const { return !box_.can_fail; }
  __device__ PAR_DETAIL_INLINE value_type combine(const value_type& left, const value_type& right) const {
    return body_.combine_on_device(left, right);
  }

  template <bool Careful>
  __device__ PAR_DETAIL_INLINE value_type at(position where) const {
    if (Careful && box_.can_fail) {
      index_t inside = result_;
      const index_t outer = take_quotient(inside, plan_.inner);
      const index_t steps = Kernel == wide_rows ? where - start_[Rank - 1] : where;
      note_position(box_, static_cast<std::uint32_t>((outer * plan_.length + steps) * plan_.inner + inside));
    }
    value_type value = body_.value_on_device(index_at<Axes>(where)...);
    if constexpr (!rules::any_order) keep_rounded(value, plan_.zero);
    return value;
  }

  /// The values of this line and the next three. They share their indices, so the compiler sees that they are adjacent.
  template <class Four>
  __device__ PAR_DETAIL_INLINE Four four_at(position where) const {
    return four_from<Four>(index_at<Axes>(where)...);
  }

 private:
  template <class Four>
  __device__ PAR_DETAIL_INLINE Four four_from(index_type<Axes>... first) const {
    const auto value = [&](int k) {
      return body_.value_on_device(static_cast<index_type<Axes>>(first + (Axes == Rank - 1 ? k : 0))...);
    };
    Four values{{value(0), value(1), value(2), value(3)}};
    if constexpr (!rules::any_order) keep_rounded(values, plan_.zero);
    return values;
  }

  __device__ PAR_DETAIL_INLINE bool is_reduced(int axis) const {
    if constexpr (!are_columns(Kernel))
      return axis == Rank - 1;
    else
      return axis < Rank - 1 && (Rank == 2 || axis == plan_.axis);
  }

  template <std::size_t Axis>
  __device__ PAR_DETAIL_INLINE index_type<Axis> index_at(position where) const {
    using wrapping = std::make_unsigned_t<decltype(+index_type<Axis>{})>;
    if constexpr (Kernel == wide_rows && Axis == Rank - 1) {
      return static_cast<index_type<Axis>>(where);
    } else if constexpr (Kernel == wide_columns && Axis == Rank - 1) {
      return static_cast<index_type<Axis>>(opaque(static_cast<position>(start_[Axis] >> 2)) * 4);
    } else {
      const auto step = static_cast<wrapping>(is_reduced(Axis) ? box_.axes[Axis].step : 0);
      const wrapping index = static_cast<wrapping>(start_[Axis]) + static_cast<wrapping>(where) * step;
      return static_cast<index_type<Axis>>(Kernel == wide_columns ? opaque(index) : index);
    }
  }

  const Closure& body_;
  const gpu_box& box_;
  const line_plan& plan_;
  index_t result_, start_[Rank];
};

/// Four lines that lie side by side, so that a thread's loads are wide.
template <class Closure, int Rank>
struct four_lines {
  using line = line_items<Closure, Rank, wide_columns>;
  using position = typename line::position;
  struct value_type {
    typename line::value_type of[4];
  };
  using rules = tree_rules<nothing, value_type>;

  /// With more loads in flight, and fewer trips to the stack, its registers are well spent.
  static constexpr bool has_deep_runs = true;

  line first;

  __device__ PAR_DETAIL_INLINE bool can_unroll() const { return true; }
  __device__ PAR_DETAIL_INLINE value_type combine(const value_type& a, const value_type& b) const {
    return {{first.combine(a.of[0], b.of[0]), first.combine(a.of[1], b.of[1]), first.combine(a.of[2], b.of[2]),
             first.combine(a.of[3], b.of[3])}};
  }
  template <bool Careful>
  __device__ PAR_DETAIL_INLINE value_type at(position where) const {
    return first.template four_at<value_type>(where);
  }
};

template <class Closure>
struct stored_items {
  using value_type = typename Closure::value_type;
  using position = int;
  using rules = typename decltype(Closure::operation)::rules;

  const Closure& body;
  const value_type* values;

  __device__ static bool can_unroll() { return true; }
  __device__ PAR_DETAIL_INLINE value_type combine(const value_type& left, const value_type& right) const {
    return body.combine_on_device(left, right);
  }
  template <bool Careful>
  __device__ PAR_DETAIL_INLINE value_type at(int where) const {
    return values[where];
  }
};

template <class Closure, int Rank, int Kernel>
struct line_entry : basic_entry<Closure, line_plan, Kernel == wide_rows> {
  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const line_plan& plan) {
    using items = line_items<Closure, Rank, Kernel>;
    using position = typename items::position;
    const std::uint32_t shift = Kernel == plain_columns ? 0 : plan.shift, in_block = largest_loop_block >> shift;
    const thread_group group = thread_group::of_lanes(1U << shift);
    note_position(box, 0);
    stage_scope<Closure> stages(box);
    const Closure& own = stages.open(body);
#pragma unroll 1
    for (index_t task = index_t{blockIdx.x} * in_block + (threadIdx.x >> shift); task < plan.results * plan.chunks;
         task += index_t{gridDim.x} * in_block) {
      // Neighbours in a block take what is likely to be neighbours in memory.
      index_t result = task, chunk = 0;
      if (plan.chunks > 1 && Kernel == plain_columns) chunk = take_quotient(result, plan.results);
      if (plan.chunks > 1 && Kernel != plain_columns) result = take_quotient(chunk = task, plan.chunks);
      if (plan.length == 0) {
        body.operation.store_empty(result);
        continue;
      }
      const index_t skipped = chunk * plan.chunk, rest = plan.length - skipped;
      const items line(own, box, plan, result);
      const auto node =
          group_tree(line, group, body.operation.identity)
              .reduce(static_cast<position>(skipped + (Kernel == wide_rows ? box.axes[Rank - 1].first : 0)),
                      static_cast<position>(rest < plan.chunk ? rest : plan.chunk));
      if (group.member != 0) continue;
      if (plan.chunks == 1)
        body.operation.store(body, plan.first_result + result, node);
      else
        static_cast<typename Closure::value_type*>(plan.partials)[result * plan.chunks + chunk] = node;
    }
  }
};

/// For lines that are not empty, and bodies that cannot fail.
template <class Closure, int Rank>
struct line_entry<Closure, Rank, wide_columns> : basic_entry<Closure, line_plan, true> {
  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const line_plan& plan) {
    using items = four_lines<Closure, Rank>;
    using position = typename items::position;
    stage_scope<Closure> stages(box);
    const Closure& own = stages.open(body);
#pragma unroll 1
    for (index_t task = index_t{blockIdx.x} * largest_loop_block + threadIdx.x; 4 * task < plan.results * plan.chunks;
         task += index_t{gridDim.x} * largest_loop_block) {
      index_t result = 4 * task;
      const index_t chunk = take_quotient(result, plan.results), skipped = chunk * plan.chunk,
                    rest = plan.length - skipped;
      const items lines{{own, box, plan, result}};
      const auto& any = body.operation.identity;
      const auto nodes =
          group_tree(lines, thread_group{}, {{any, any, any, any}})
              .reduce(static_cast<position>(skipped), static_cast<position>(rest < plan.chunk ? rest : plan.chunk));
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (plan.chunks == 1)
          body.operation.store(body, plan.first_result + result + k, nodes.of[k]);
        else
          static_cast<typename Closure::value_type*>(plan.partials)[(result + k) * plan.chunks + chunk] = nodes.of[k];
      }
    }
  }
};

template <class Closure, int Rank>
struct line_entry<Closure, Rank, joined_chunks> : basic_entry<Closure, line_plan, false, largest_group> {
  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const line_plan& plan) {
    note_position(box, 0);
    const unsigned size = 1U << plan.shift;
    const thread_group group = size > lanes::width ? thread_group::of_block() : thread_group::of_lanes(size);
    const index_t result = (index_t{blockIdx.x} * blockDim.x + threadIdx.x) >> plan.shift;
    if (result >= plan.results) return;
    const stored_items<Closure> chunks{
        body, static_cast<const typename Closure::value_type*>(plan.partials) + result * plan.chunks};
    const auto root = group_tree(chunks, group, body.operation.identity).reduce(0, static_cast<int>(plan.chunks));
    if (group.member == 0) body.operation.store(body, plan.first_result + result, root);
  }
};

template <class Closure, int Rank>
void list_line_kernels(const void** kernels) {
  list_entries<Closure, Rank, line_entry, plain_rows, wide_rows, joined_chunks>(kernels);
  if constexpr (Rank > 1) list_entries<Closure, Rank, line_entry, plain_columns>(kernels);
  if constexpr (Rank > 1 && sizeof(typename Closure::value_type) <= 4) {
    list_entries<Closure, Rank, line_entry, wide_columns>(kernels);
  }
}

}  // namespace par::detail
#endif
