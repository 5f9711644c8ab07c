// The two __global__ functions behind the kernels that take a box, a plan and a closure.
#pragma once

#include <par/detail/device/lanes.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/gpu/rebuilt_closure.hpp>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// A kernel derives from this, and has `static void run(closure, box, plan)`, which only the device pass instantiates.
/// A `Wide` one needs proof::regular.
template <class Closure, class Plan, bool Wide, unsigned Threads = largest_loop_block, bool HasTeams = false>
struct basic_entry {
  using closure_type = Closure;
  using plan_type = Plan;
  static constexpr bool is_wide = Wide, has_teams = HasTeams;
  static constexpr unsigned most_threads = Threads;
};

PAR_DETAIL_BEGIN_UNROLLING
template <class Kernel>
__global__ void __launch_bounds__(Kernel::most_threads)
    plain_entry(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE typename Kernel::plan_type plan,
                const PAR_DETAIL_IN_PLACE typename Kernel::closure_type body) {
  declare_wide_kernel<false, Kernel::has_teams>();
  if constexpr (!Kernel::has_teams) wait_for_prior_kernel();
  if constexpr (PAR_DETAIL_DEVICE_PASS) Kernel::run(body, box, plan);
}

template <class Kernel, class... Words>
__global__ void __launch_bounds__(Kernel::most_threads)
    wide_entry(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE typename Kernel::plan_type plan,
               Words* __restrict__... words) {
  if constexpr (Kernel::has_teams) in_order{(lanes::publish(words), 0)...};
  const rebuilt_closure<typename Kernel::closure_type, true, Kernel::has_teams, Words...> body(words...);
  if constexpr (PAR_DETAIL_DEVICE_PASS) Kernel::run(body.get(), box, plan);
}
PAR_DETAIL_END_UNROLLING

/// The kernel's host address. Null for a wide kernel whose closure is too large to be passed as `Words`.
template <class Kernel, std::size_t... Words>
const void* entry_of(std::index_sequence<Words...>) {
  if constexpr (!Kernel::is_wide) return reinterpret_cast<const void*>(&plain_entry<Kernel>);
  if constexpr (Kernel::is_wide && sizeof...(Words) > 0) {
    return reinterpret_cast<const void*>(&wide_entry<Kernel, typename restrict_word<Words>::type...>);
  }
  return nullptr;
}

/// Sets `kernels[Number]` to the address of `Entry<Closure, Rank, Number>`, for each of the `Numbers`.
template <class Closure, int Rank, template <class, int, int> class Entry, int... Numbers>
void list_entries(const void** kernels) {
  ((kernels[Numbers] = entry_of<Entry<Closure, Rank, Numbers>>(words_of<Closure>{})), ...);
}

}  // namespace par::detail
#endif
