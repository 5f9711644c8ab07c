// A loop over jobs, as the headers hand it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/counters/raw_list.hpp>
#include <par/detail/teams/team_loop.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

/// The queue is two lists: a round reads one, and appends to the other. On a GPU this part of them starts as zeros.
struct job_counts {
  /// Rounds use them in turn. With three, one can be cleared while no thread reads it or adds to it.
  index_t pushed[3];
  list_segments segments[2];
};

struct job_plan {
  job_counts* counts;
  /// Both lists' first items.
  std::byte* items;
  index_t capacity;
  /// Two of them.
  segment_requests* requests;
  /// A job's team has `1 << shift` threads.
  std::uint32_t shift;
  std::uint32_t zero;
};

/// The code that was compiled for one body. What a device cannot run is null.
struct job_code {
  body_type body;
  std::size_t job_size;
  bool has_teams;
  /// Gives the closure's appender its list.
  void (*redirect)(void* closure, const raw_list* next_round);
  /// `round` has no items for the first jobs. `run_many` makes the handles cheap first, and `run_one` is for the
  /// simulator.
  void (*run_many)(const void* closure, const team_state& team, const raw_list& round, index_t begin, index_t end);
  void (*run_one)(const void* closure, const team_state& team, const raw_list& round, index_t position);
  const void* kernels[1];
};

/// It returns once no job is left, since only the host can give the queue more memory.
void launch_jobs(const task& what, const job_code& code, index_t first_count);

/// For tests: the places that a queue of this thread starts with, a power of two. 0 leaves it to the library.
extern constinit thread_local index_t forced_queue_capacity;

}  // namespace par::detail
