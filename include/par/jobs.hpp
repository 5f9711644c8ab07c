// A queue of jobs that make jobs, as one loop.
#pragma once

#include <par/append_buffer.hpp>
#include <par/array.hpp>
#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/regions/job_code.hpp>
#include <par/teams.hpp>
#include <par/vector.hpp>
#include <par/view.hpp>

#include <initializer_list>
#include <span>
#include <type_traits>

namespace par {

/// A space for for_each, whose body is called as `body(job, appender<Job> more, arguments...)`, for each of the first
/// jobs and for each that is pushed. A round's jobs all end before any that they pushed starts.
template <element Job>
struct jobs {
  using is_space = void;

  /// An array, a view or a par::vector is shared, and anything else is copied.
  template <class First>
    requires std::is_convertible_v<const First&, view<const Job>>
  explicit jobs(const First& first) : first(first) {}
  template <detail::lent First>
  explicit jobs(const First& first) : first(array<Job>(std::span<const Job>(first))) {}
  explicit jobs(std::initializer_list<Job> first) : first(array<Job>(first)) {}

  view<const Job> first;
};

template <class First>
jobs(const First&) -> jobs<std::remove_const_t<typename First::value_type>>;

/// The body is called as `body(team, job, more, arguments...)`.
template <element Job>
struct teams<1, Job> {
  using is_space = void;

  explicit teams(const jobs<Job>& queue) : first(queue.first) {}

  view<const Job> first;
};

template <class Job>
teams(jobs<Job>) -> teams<1, Job>;

namespace detail {
inline namespace PAR_DETAIL_COMPILER {

template <class Job, bool HasTeams>
struct job_lowering {
  static constexpr int rank = 1;

  template <class Space, class Launch, class Body, class... Arguments>
  static void run(const Space& over, const Launch& launch, const Body& body, Arguments&... arguments) {
    const appender<Job> more = job_appender<Job>::make();
    basic_lowering<1, job_parameters<Job, HasTeams>>::run(over, launch, body, more, arguments...);
  }

  template <class Space, class Loop>
  static void for_each(const Space& over, const Loop& loop) {
    using closure_type = job_closure<Job, HasTeams, Loop>;
    const job_code& code = once([] { return compile_jobs<closure_type>(); });
    const closure_type closure{loop, over.space.first};
    launch_jobs({&code.body, &closure, over.where}, code, over.space.first.size());
  }
};

template <class Job>
struct lowering<located<const jobs<Job>>> : job_lowering<Job, false> {};
template <element Job>
struct lowering<located<const teams<1, Job>>> : job_lowering<Job, true> {};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail
}  // namespace par
