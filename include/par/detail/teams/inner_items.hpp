// An inner loop's space, body and operation, and how one host thread runs them.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/reductions/reduction_closure.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/detail/teams/team_loop.hpp>
#include <par/space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace par::detail {

template <class T>
concept plain_space = axis<T> || std::same_as<T, ndrange<T::rank()>>;

template <class Space>
inline constexpr int rank_of = 1;
template <int Rank>
inline constexpr int rank_of<ndrange<Rank>> = Rank;

PAR_DETAIL_RULE(inner_body_fits,
                "par: an inner loop's body takes one index for each axis, and cannot be mutable; to add values up, "
                "return them to t.sum")

/// A count keeps its type, so that the compiler sees indices that start at 0 and step by 1.
template <class Keep, class Space, class Body, class Operation, class Axes = std::make_index_sequence<rank_of<Space>>>
struct inner_items;

template <class Keep, class Space, class Body, class Operation, std::size_t... Axes>
struct inner_items<Keep, Space, Body, Operation, std::index_sequence<Axes...>> {
  static constexpr int rank = sizeof...(Axes);
  using checked = decltype(inner_body_fits<takes<const Body, decltype(index_t{Axes})...>()>());

  template <std::size_t Axis>
  using index_type = index_type_of<closure<Body>, rank, Axis>;
  using value_type = typename Keep::type;
  using position = std::conditional_t<integer<Space> && std::is_same_v<decltype(+index_type<0>{}), int>, int, index_t>;
  using rules = tree_rules<Operation, value_type>;
  static constexpr bool has_result = !std::is_same_v<value_type, nothing>;

  Space space;
  Body body;
  Operation operation;
  std::uint32_t zero;
  stage_channel stages;

  PAR_FN PAR_DETAIL_INLINE range axis_at([[maybe_unused]] int number) const {
    if constexpr (axis<Space>)
      return range(space);
    else
      return space.axis(number);
  }

  PAR_FN PAR_DETAIL_INLINE position size() const { return static_cast<position>((axis_at(Axes).size() * ...)); }
  PAR_FN static constexpr bool can_unroll() { return true; }

  template <bool Careful = false>
  PAR_FN PAR_DETAIL_PASSES_ON value_type at(position where) const {
    if constexpr (integer<Space>) {
      return call(static_cast<index_type<0>>(where));
    } else {
      index_t steps[rank];
      for (int number = rank - 1; number > 0; --number) {
        const index_t extent = axis_at(number).size(), outer = where / extent;
        steps[number] = where - outer * extent;
        where = outer;
      }
      steps[0] = where;
      return call(static_cast<index_type<Axes>>(axis_at(Axes)[steps[Axes]])...);
    }
  }

  PAR_FN PAR_DETAIL_PASSES_ON value_type combine(const value_type& left, const value_type& right) const {
    using operand = operand_for<value_type, decltype(body(index_type<Axes>{}...))>;
    return combined_as<value_type>(operation(static_cast<const operand&>(left), static_cast<const operand&>(right)));
  }

#if !PAR_DETAIL_DEVICE_PASS
  /// The root, or `identity` if there are no items.
  PAR_FN PAR_DETAIL_PASSES_ON value_type on_host(team_helper* helper, const value_type& identity,
                                                 bool waits = true) const {
    (require_fit<index_type<Axes>>(axis_at(Axes)), ...);
    const index_t count = size();
    if (helper == nullptr || count < helper->shortest) [[likely]] {
      return count > 0 ? node(0, static_cast<position>(count)) : identity;
    }
    // The helper gets a copy, so that the address of `*this` does not escape, and it can stay in registers.
    const inner_items copy = *this;
    value_type root = identity;
    helper->share({&copy,
                   sizeof copy,
                   {rank, {axis_at(Axes)...}},
                   has_result ? sizeof root : 0,
                   waits,
                   &pace,
                   run_one,
                   run_many,
                   join},
                  &root);
    return root;
  }

  PAR_FN PAR_DETAIL_PASSES_ON inner_items copy_in_line() const { return *this; }
#endif

 private:
  template <class... Indices>
  PAR_FN PAR_DETAIL_PASSES_ON value_type call(Indices... indices) const {
    if (stages.deliver != nullptr && begins_run(indices...)) stages.notify(stage_event::run_begins);
    if constexpr (has_result) {
      body_has_result<!std::is_void_v<decltype(body(indices...))>>();
      value_type value = Keep::of(body(indices...), indices...);
      if constexpr (PAR_DETAIL_DEVICE_PASS && !rules::any_order) keep_rounded(value, zero);
      return value;
    } else {
      static_cast<void>(body(indices...));
      return {};
    }
  }

#if !PAR_DETAIL_DEVICE_PASS
  static inline std::atomic<float> pace{0};
  static constexpr int batch = sizeof(value_type) <= 16 ? 256 : 16;

  template <class Index>
  PAR_FN PAR_DETAIL_INLINE static void require_fit(const range& along) {
    if (along.size() == 0) return;
    for (const index_t end : {along.first(), along[along.size() - 1]}) {
      // A position has to hold the count too.
      constexpr index_t highest = highest_index<Index>() - (std::is_same_v<Index, position> ? 1 : 0);
      if (end < lowest_index<Index>() || end > highest) refuse_inner_index(end, lowest_index<Index>(), highest);
    }
  }

  /// Values are stored by one loop and combined by others, so that each vectorises.
  PAR_FN PAR_DETAIL_PASSES_ON value_type node(position first, position count) const {
    if constexpr (has_result) {
      // A level of an odd length leaves one more for the next.
      cell<value_type> values[2 * batch + 8];
      typename tree_stack<value_type>::room room;
      for (tree_stack<value_type> stack(room, zero_bits<value_type>());;) {
        int some = count < batch ? static_cast<int>(count) : batch;
        for (int k = 0; k < some; ++k) values[k].value = at(first + k);
        first += some, count -= some;
        keep_rounded(values, 0);
        cell<value_type>* level = values;
        for (; some > 1; some = (some + 1) / 2) {
          pair_up(level, level + some, some);
          level += some;
        }
        stack.push(*this, level->value);
        if (count == 0) return stack.finish(*this);
      }
    } else {
      for (position k = 0; k < count; ++k) at(first + k);
      return {};
    }
  }

  PAR_FN PAR_DETAIL_PASSES_ON void pair_up(const cell<value_type>* __restrict from, cell<value_type>* __restrict to,
                                           int count) const {
    for (index_t k = 0; k < count / 2; ++k) to[k].value = combine(from[2 * k].value, from[2 * k + 1].value);
    if (count % 2 != 0) to[count / 2].value = from[count - 1].value;
  }

  PAR_FN static void run_one(const void* items, index_t where, void* to) {
    *static_cast<value_type*>(to) = static_cast<const inner_items*>(items)->at(static_cast<position>(where));
  }

  struct node_job {
    const void* shared;
    position first, count;
    value_type* to;
    PAR_FN PAR_DETAIL_PASSES_ON void operator()() const { with_bound_copy<inner_items>(shared, *this); }
    PAR_FN PAR_DETAIL_PASSES_ON void operator()(const inner_items& items) const { *to = items.node(first, count); }
  };

  PAR_FN PAR_DETAIL_FLATTEN static void run_many(const void* items, index_t first, index_t count, void* to) {
    with_wide_vectors(
        node_job{items, static_cast<position>(first), static_cast<position>(count), static_cast<value_type*>(to)});
  }

  PAR_FN static void join(const void* items, void* left, const void* right) {
    auto& into = *static_cast<value_type*>(left);
    into = static_cast<const inner_items*>(items)->combine(into, *static_cast<const value_type*>(right));
  }
#endif
};

}  // namespace par::detail
