// The code that calls a region's body, on each device.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/rule.hpp>
#include <par/detail/gpu/kernel_entry.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/regions/region.hpp>
#include <par/teams.hpp>

#include <type_traits>

namespace par::detail {

PAR_DETAIL_RULE(region_has_result, "par: the body of region<T> must return a T; region(body) needs no result")

#if PAR_DETAIL_GPU_COMPILER
template <class T>
struct region_entries {
  template <class Closure, int /*Rank*/, int Kernel>
  struct entry
      : basic_entry<Closure, region_plan, region_kernels[Kernel].is_wide, region_kernels[Kernel].most_threads, true> {
    static constexpr dealing how = region_kernels[Kernel].how;

    __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const region_plan& plan) {
      // An atomic between inner loops finds the barrier through the box.
      note_box(box);
      stage_scope<Closure> stages(box);
      const Closure& own = stages.open(body, 0);
      region_member member(box, plan.memory, how);
      const team_state state{thread_group::of_block(), plan.zero, how == dealing::in_runs, nullptr,
                             stages.channel_to(own),   &member};
      join_team(state, team_note::of_region);
      if constexpr (std::is_void_v<T>) {
        static_cast<void>(own.on_device(team(state)));
      } else if constexpr (region_has_result<!std::is_void_v<decltype(own.on_device(team(state)))>>()) {
        const T value = value_as<T>(own.on_device(team(state)));
        if (blockIdx.x == 0 && threadIdx.x == 0) post_value(plan.mailbox, plan.ticket, value);
      }
    }
  };
};
#endif

inline namespace PAR_DETAIL_COMPILER {

template <class T, class Closure>
PAR_DETAIL_PER_MODULE region_code compile_region() {
  static site memory, memory_of_probe;
  const body_type body = make_body_type<Closure, type_list<team>, 0>(memory);
  region_code code{body, body, 0, nullptr, {}};
  code.between_loops.memory = &memory_of_probe;
  code.between_loops.probe_kernel = nullptr;
  if constexpr (!std::is_void_v<T>) code.value_size = sizeof(T);
  if constexpr (Closure::runs_on_host) {
    code.run = [](const void* closure, const team_state& state, [[maybe_unused]] void* value) {
      const Closure& own = *static_cast<const Closure*>(closure);
      if constexpr (std::is_void_v<T>) {
        static_cast<void>(own.on_host(team(state)));
      } else if constexpr (region_has_result<!std::is_void_v<decltype(own.on_host(team(state)))>>()) {
        *static_cast<T*>(value) = value_as<T>(own.on_host(team(state)));
      }
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  list_entries<Closure, 0, region_entries<T>::template entry, plain_region, wide1_region, striped_region, wide4_region>(
      code.kernels);
#endif
#if defined(__NVCC__)
  // The probe cannot tell which loops use scratch, or an image in memory.
  if constexpr (can_be_rebuilt<Closure> && !Closure::has_scratch && has_objects<Closure> == Closure::has_rooms) {
    code.between_loops.probe_kernel =
        reinterpret_cast<const void*>(&probe_body<Closure, type_list<team>, probe_kind::between_loops>);
  }
#endif
  return code;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
