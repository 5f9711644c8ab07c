// Queues of jobs.
#include <array>
#include <deque>
#include <random>
#include <thread>

#include "regions/grids.hpp"

namespace regions {

using small_queue = par::detail::value_scope<par::index_t>;

struct graph_search {
  par::array<const int> offsets, targets;
  par::array<int> depth, visits;

  PAR_FN void follow(int vertex, int edge, const par::appender<int>& more) const {
    const int next = par::atomic_load(depth[vertex]) + 1;
    if (par::atomic_cas(depth[targets[edge]], -1, next) == -1) more.push_back(targets[edge]);
  }
  PAR_FN void operator()(int vertex, par::appender<int> more) const {
    visits[vertex] += 1;
    for (int edge = offsets[vertex]; edge < offsets[vertex + 1]; ++edge) follow(vertex, edge, more);
  }
  PAR_FN void operator()(par::team t, int vertex, par::appender<int> more) const {
    par::atomic_add(visits[vertex], 1);
    t.for_each(par::range(offsets[vertex], offsets[vertex + 1]), [&](int edge) { follow(vertex, edge, more); });
  }
};

TEST_CASE("a search by jobs gives a serial search's depths, and runs each job once") {
  std::mt19937 random(5);
  const int n = par::current_device().is_gpu() ? 300'000 : on_simulator() ? 400 : 30'000;
  std::vector<int> offsets{0}, targets, wanted(n, -1), visits(n);
  for (int vertex = 0; vertex < n; ++vertex) {
    for (auto edges = vertex % 97 == 1 ? 200 : random() % 3; edges > 0; --edges)
      targets.push_back(static_cast<int>(random() % n));
    offsets.push_back(static_cast<int>(targets.size()));
  }
  wanted[1] = wanted[2] = 0;
  for (std::deque queue{1, 2}; !queue.empty(); queue.pop_front()) {
    visits[queue[0]] = 1;
    for (int edge = offsets[queue[0]]; edge < offsets[queue[0] + 1]; ++edge) {
      if (wanted[targets[edge]] < 0) wanted[queue.emplace_back(targets[edge])] = wanted[queue[0]] + 1;
    }
  }

  const graph_search search{par::array(offsets), par::array(targets), par::array<int>(n), par::array<int>(n)};
  const auto compare = [&](const auto& space) {
    for (const par::index_t capacity : {0, 4}) {
      const small_queue forced(par::detail::forced_queue_capacity, capacity);
      search.depth.fill(-1), search.depth.slice(1, 3).fill(0), search.visits.fill(0);
      par::for_each(space, search);
      REQUIRE(bool(search.depth.to_vector() == wanted && search.visits.to_vector() == visits));
    }
  };
  for_each_grid(1, {1}, [&] { compare(par::jobs{1, 2}); });
  for_each_grid(1, {4, 32}, [&] { compare(par::teams(par::jobs(par::vector<int>{1, 2}))); });
}

/// Too large for shared memory.
struct large_job {
  int level;
  std::array<int, 20> padding;
};

TEST_CASE("one job may push more than the queue has room for, and a round ends before the next begins") {
  const int children = on_simulator() ? 40'000 : 300'000;
  const small_queue forced(par::detail::forced_queue_capacity, 1024);
  const par::array<int> ran(3), early(1);
  par::for_each(
      par::jobs(std::vector<large_job>{{0, {}}}), [=] __device__(const large_job& job, par::appender<large_job> more) {
        if (job.level == 2 && par::atomic_load(ran[1]) != children) par::atomic_add(early[0], 1);
        for (int k = 0; k < (job.level == 0 ? children : job.level == 1 && job.padding[19] % 100 == 0 ? 1 : 0); ++k) {
          large_job child{job.level + 1, {}};
          child.padding[19] = k;
          more.push_back(child);
        }
        par::atomic_add(ran[job.level], 1);
      });
  CHECK((ran.to_vector() == std::vector{1, children, children / 100} && early[0] == 0));
}

/// A tree whose nodes each have two children. A team pushes between its inner loops, and so only once.
struct doubling {
  int levels, failing;

  PAR_FN void operator()(par::team /*t*/, int level, par::appender<int> more, par::accumulator<int> ran) const {
    (*this)(level, more, ran);
  }
  PAR_FN void operator()(int level, par::appender<int> more, par::accumulator<int> ran) const {
    PAR_ASSERT(level != failing, "unlucky");
    ++ran[0];
    if (level + 1 < levels) more.push_back(level + 1), more.push_back(level + 1);
  }
};

int jobs_run(const auto& space, doubling body) {
  const par::array<int> ran(1);
  par::for_each(space, body, par::accumulate(ran));
  return ran[0];
}

TEST_CASE("an empty queue runs nothing, and a failed check ends a queue") {
  CHECK(jobs_run(par::jobs(std::vector<int>{}), {5, -1}) == 0);
  const auto check = [](const auto& space) {
    REQUIRE_THAT(failure_of<par::kernel_error>([&] { jobs_run(space, {12, 7}); }),
                 mentions("unlucky") && mentions("jobs.cpp"));
    REQUIRE(jobs_run(space, {8, -1}) == 255);
  };
  for_each_grid(1, {32}, [&] { check(par::jobs{0}), check(par::teams(par::jobs{0})); });
}

TEST_CASE("a queue that outgrows its memory says so", "[device]") {
  {
    const memory_limit limit(on_simulator() ? 256 << 10 : 8 << 20);
    // It would end by itself after 2^24 jobs.
    CHECK_THAT(failure_of<par::out_of_memory>([&] { jobs_run(par::jobs{0}, {24, -1}); }),
               mentions("the queue of jobs") && mentions("no memory") && mentions("jobs.cpp"));
  }
  CHECK(jobs_run(par::jobs{0}, {10, -1}) == 1023);
}

TEST_CASE("threads run growing queues at once") {
  std::vector<int> ran(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(ran.size());
    for (int& own : ran) {
      threads.emplace_back([&own] {
        const small_queue forced(par::detail::forced_queue_capacity, 64);
        for (int run = 0; run < 5; ++run) own += jobs_run(par::jobs{0}, {11, -1});
      });
    }
  }
  CHECK(ran == std::vector(3, 5 * 2047));
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("the simulator names a race between the jobs of one round, and none between rounds", "[sim]") {
  const par::array<int> total(1);
  const auto with_children = [&](int children) {
    return report_on_loop(par::jobs{0}, [=](int level, par::appender<int> more) {
      total[0] += 1;
      for (int k = 0; k < children && level < 3; ++k) more.push_back(level + 1);
    });
  };
  CHECK((with_children(1).empty() && total[0] == 4));
  CHECK_THAT(with_children(2), mentions("a race") && mentions("job 0 of round 1") && mentions("job 1 of round 1"));
}
#endif

}  // namespace regions
