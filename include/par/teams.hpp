// Loops inside loops: a team of threads takes each index, and shares its inner loops.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/atomic_steps.hpp>
#include <par/detail/teams/gpu_inner_loops.hpp>
#include <par/detail/teams/inner_items.hpp>
#include <par/detail/teams/team_code.hpp>
#include <par/for_each.hpp>
#include <par/reduce.hpp>

#include <type_traits>

namespace par {

/// An inner space for a team's for_each, after which no barrier follows. Until the next one, index `i` of a later loop
/// over an equal space may use what index `i` wrote, and nothing else that this loop wrote.
template <detail::plain_space Space>
struct nowait {
  PAR_FN PAR_DETAIL_INLINE explicit nowait(Space indices) : indices(indices) {}
  Space indices;
};

/// Every member runs the body, and all must reach the same inner loops. After one, each sees what it wrote, and has
/// its result. An atomic between them acts once for the team. An inner space is a count, a range or an ndrange. The
/// reductions give the bits that par's own do.
class team {
 public:
  PAR_FN PAR_DETAIL_INLINE explicit team(const detail::team_state& state) : state_(state) {}

  template <detail::plain_space Space, class Body>
  PAR_FN PAR_DETAIL_PASSES_ON void for_each(Space space, const Body& body) const {
    share(space, body, true);
  }
  template <class Space, class Body>
  PAR_FN PAR_DETAIL_PASSES_ON void for_each(nowait<Space> space, const Body& body) const {
    share(space.indices, body, false);
  }

  /// The operation must be associative.
  template <detail::plain_space Space, class T, class Operation, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON T reduce(Space space, const T& identity, const Operation& operation,
                                                     const Body& body) const {
    return detail::with_standard_nan(reduce_as<detail::keep_value<T>>(space, identity, operation, body));
  }

  template <class T, detail::plain_space Space, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON T sum(Space space, const Body& body) const {
    return standard<T>(detail::add{}, space, body);
  }

  template <class T, detail::plain_space Space, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON T minimum(Space space, const Body& body) const {
    return standard<T>(detail::extreme<true>{}, space, body);
  }
  template <class T, detail::plain_space Space, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON T maximum(Space space, const Body& body) const {
    return standard<T>(detail::extreme<false>{}, space, body);
  }

  template <class T, detail::axis Space, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON indexed<T> argmin(Space space, const Body& body) const {
    return indexed_extreme<T, true>(space, body);
  }
  template <class T, detail::axis Space, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON indexed<T> argmax(Space space, const Body& body) const {
    return indexed_extreme<T, false>(space, body);
  }

  template <detail::plain_space Space, class Body>
  [[nodiscard]] PAR_FN PAR_DETAIL_PASSES_ON index_t count_if(Space space, const Body& body) const {
    return reduce_as<detail::keep_count>(space, 0, detail::add{}, body);
  }

  /// One member calls `action()`, and all get what it returns.
  template <class Action>
  PAR_FN PAR_DETAIL_PASSES_ON auto once(const Action& action) const {
    using T = std::remove_cvref_t<decltype(action())>;
    if constexpr (std::is_void_v<T>) {
      for_each(1, without_index<Action>{action});
    } else {
      return reduce_as<detail::keep_value<T>>(1, detail::zero_bits<T>(), detail::replace{},
                                              without_index<Action>{action});
    }
  }

 private:
  template <class Action>
  struct without_index {
    Action action;
    PAR_FN PAR_DETAIL_PASSES_ON auto operator()(int /*index*/) const { return action(); }
  };

  template <class Space, class Body>
  PAR_FN PAR_DETAIL_PASSES_ON void share(Space space, const Body& body, bool waits) const {
    using detail::nothing;
    const detail::inner_items<nothing, Space, Body, nothing> items{space, body, {}, 0, state_.stages};
#if PAR_DETAIL_DEVICE_PASS
    detail::for_each_on_gpu<detail::integer<Space>>(state_, items, waits);
#else
    items.on_host(state_.helper, {}, waits);
#endif
  }

  template <class Keep, class Space, class Operation, class Body, class T = typename Keep::type>
  PAR_FN PAR_DETAIL_PASSES_ON T reduce_as(Space space, const typename Keep::type& identity, const Operation& operation,
                                          const Body& body) const {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= detail::largest_stacked_value,
                  "par: a team's result must be trivially copyable, and of 256 bytes at most; keep more in scratch");
    const detail::inner_items<Keep, Space, Body, Operation> items{space, body, operation, state_.zero, state_.stages};
#if PAR_DETAIL_DEVICE_PASS
    const T root = detail::reduce_on_gpu(state_, items, identity);
#else
    const T root = items.on_host(state_.helper, identity);
#endif
    return items.size() > 0 ? items.combine(identity, root) : identity;
  }

  template <class T, class Operation, class Space, class Body>
  PAR_FN PAR_DETAIL_PASSES_ON T standard(Operation operation, Space space, const Body& body) const {
    return reduce(space, detail::identity_of<T>(operation), operation, body);
  }

  template <class T, bool Lowest, class Space, class Body>
  PAR_FN PAR_DETAIL_PASSES_ON indexed<T> indexed_extreme(Space space, const Body& body) const {
    detail::compares_numbers<detail::number<T>>();
    return detail::as_indexed_result<T>(reduce_as<detail::keep_candidate<T>>(
        space, detail::no_extreme<detail::compared_as<T>, Lowest>(), detail::extreme_indexed<Lowest>{}, body));
  }

  detail::team_state state_;
};

/// A space for for_each, whose body is called as `body(team, indices..., arguments...)`.
/// <par/jobs.hpp> has the form with a `Job`.
template <int Rank, class Job = void>
struct teams {
  using is_space = void;

  template <detail::axis Axis>
    requires(Rank == 1)
  explicit teams(Axis only) : indices(only) {}
  explicit teams(const ndrange<Rank>& all) : indices(all) {}

  ndrange<Rank> indices;
};

template <detail::axis Axis>
teams(Axis) -> teams<1>;

namespace detail {
inline namespace PAR_DETAIL_COMPILER {

template <int Rank>
struct lowering<located<const teams<Rank>>> : basic_lowering<Rank, team_parameters<Rank>> {
  template <class Closure>
  static void for_each(const located<const teams<Rank>>& over, const Closure& closure) {
    const team_code& code = once([] { return compile_teams<Closure, Rank>(); });
    launch_teams({&code.body, &closure, over.where}, code, erase_rank(over.space.indices));
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail
}  // namespace par
