#include "launch/stages.hpp"

#include "base/text.hpp"
#include "device/backend.hpp"
#include "memory/ledger.hpp"

#include <par/error.hpp>

#include <algorithm>

namespace par::detail {

std::vector<stage_request> stage_requests(const task& what, const void* closure) {
  std::vector<stage_request> requests(what.body->stage_count);
  if (!requests.empty()) what.body->request_stages(const_cast<void*>(closure), requests.data());
  return requests;
}

std::size_t scratch_bytes(const task& what) {
  std::size_t bytes = 0;
  for (const stage_request& stage : stage_requests(what, what.closure)) bytes += stage.private_bytes;
  return bytes;
}

void check_scratch(const work& job, backend& on) {
  const std::size_t bytes = job.what.body->stage_count > 0 ? scratch_bytes(job.what) : 0;
  if (bytes == 0) return;
  const bool is_cpu = &on == &host_backend();
  const std::size_t room = is_cpu ? on.facts.memory_total : ledger::of(on).limit();
  const unsigned threads = is_cpu ? 1 : job.traits.least_gpu_threads;
  if (bytes <= room / threads) return;
  throw out_of_memory(text("par: each index of the loop at ", place_text(job.what.where), " asks for ",
                           bytes_text(bytes), " of scratch, ", threads > 1 ? text(threads, " run at once, ") : "",
                           "and ", on.facts.name, " has ", bytes_text(room),
                           " in all; scratch is for one index, and not for the whole loop"));
}

std::size_t stack_bytes(const task& what, const binding& closure) {
  // Room for 64 small frames. A GPU takes this for every thread that it can hold, and a virtual call saves more
  // registers.
  std::size_t bytes = closure.reaches_graph() ? 16 << 10 : 4 << 10;
  if (what.body->stage_count == 0) return bytes;
  for (const stage_request& stage : stage_requests(what, what.closure)) bytes = std::max(bytes, stage.stack_bytes);
  return bytes;
}

index_t likely_calls(const work& job, binding& closure) {
  index_t calls = job.amount;
  for (const use& each : closure.uses()) {
    // Inner loops are likely to go through the largest array.
    if (job.traits.has_inner_loops && each.promised.only_adds == 0) calls = std::max(calls, each.elements());
  }
  return calls;
}

bool buffer_pays(const stage_request& stage, std::size_t bytes, index_t owners, const work& job, binding& closure) {
  // Clearing and merging so small a buffer takes about as long as a launch does. An atomic costs as much as 4 items.
  constexpr std::size_t small_bytes = 16 << 10;
  constexpr index_t items_for_each_atomic = 4;
  return bytes <= small_bytes || stage.items / items_for_each_atomic <= likely_calls(job, closure) / owners;
}

void refuse_scratch_count(index_t count, std::size_t element_size) {
  throw error(text("par: scratch cannot have ", count, " elements of ", element_size, " bytes"));
}

}  // namespace par::detail
