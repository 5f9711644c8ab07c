// How a GPU loads a body's kernels, and runs the probes that examine the body.
#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/stopwatch.hpp"
#include "gpu/device.hpp"
#include "gpu/loop_test.hpp"
#include "gpu/segment_server.hpp"

#include <par/detail/device/box.hpp>
#include <par/detail/launch/body_probe.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string_view>

namespace par::detail::gpu {
namespace {

constexpr status driver_too_old = 35;

/// `card` is like "sm_86", and `built` like "750,900". Machine code serves only its own major version, and a later
/// card needs PTX. That cannot be seen here, but par's builds include it.
bool can_run_any(const std::string& card, const char* built) {
  const long own = 10 * std::strtol(card.c_str() + std::string_view("sm_").size(), nullptr, 10);
  std::istringstream list(built);
  for (long each = 0; list >> each; list.ignore()) {
    if (each <= own) return true;
  }
  return false;
}

}  // namespace

kernel device::load(const task& what, const void* entry, int own_shared_bytes) {
  if (entry == nullptr) return {};
  const untimed_scope untimed;
  const std::scoped_lock no_growth(growth_mutex);
  kernel loaded;
  const status result = what.body->toolchain->load(entry, &loaded.function);
  if (result == driver_too_old) {
    throw no_device(
        text("par: the driver of ", facts.name, " is older than the toolkit that built this program; update it"));
  }
  if (result == unknown_function && facts.gpu == gpu_vendor::cuda &&
      can_run_any(facts.architecture, what.body->toolchain->architectures)) {
    throw error(text("par: nvcc made no kernel for the loop at ", place_text(what.where),
                     ". It loses one whose lambda uses a name that the lambda around it captured as [name = value]. "
                     "Make that a local variable, and capture it with [=]"));
  }
  if (is_unloadable_code(result)) {
    throw no_device(text("par: ", facts.name, " is ", facts.architecture, ", and the loop at ", place_text(what.where),
                         " was built for ", what.body->toolchain->architectures, ": ", api.explain(result),
                         ". Rebuild with this GPU in ",
                         facts.gpu == gpu_vendor::cuda ? "CMAKE_CUDA_ARCHITECTURES" : "CMAKE_HIP_ARCHITECTURES"));
  }
  check(result, "loading a kernel");
  check(api.describe(loaded.function, loaded.facts), "loading a kernel");
  // A large tile looks the same, and costs its threads one needless store.
  loaded.can_fail = loaded.facts.static_shared_bytes - own_shared_bytes >= shared_bytes_of_failing_loop;
  return what.body->stage_count > 0 ? with_large_shared_memory(loaded) : loaded;
}

index_t device::resident_blocks(const kernel& code, unsigned threads, std::size_t shared_bytes) {
  int each = 0;
  check(api.resident_blocks(&each, code.function, static_cast<int>(threads), shared_bytes), "sizing a grid");
  return index_t{each} * facts.multiprocessors;
}

kernel device::with_large_shared_memory(const kernel& code) {
  check(api.allow_dynamic_shared(code.function, dynamic_shared_room(code)), "loading a kernel");
  return code;
}

function_handle device::loop_test() {
  std::call_once(loading_loop_test_, [this] {
    module_handle code = nullptr;
    if (api.can_loop() && api.load_module(&code, loop_test_ptx) == success)
      api.find_function(code, "loop_test", loop_test_);
  });
  return loop_test_;
}

void device::require_whole_body(const task& what) {
  if (what.body->signature_kernel == nullptr || !what.body->toolchain->marks_ends) return;
  const kernel_facts probe = load(what, what.body->signature_kernel).facts;
  // A body that always fails has no end either.
  if (probe.local_bytes >= end_marker_bytes || probe.static_shared_bytes >= failure_marker_bytes) return;
  throw error(text("par: nvcc has made no working code for the body at ", place_text(what.where),
                   ". It does that, without a word, where a body needs the host's heap, as a local std::vector does. "
                   "Use a std::array, or par::scratch"));
}

template <class Answer>
Answer device::ask(const task& what, const void* entry) {
  const kernel question = load(what, entry);
  const untimed_scope untimed;
  const auto [lock, stream] = side_stream();
  const char* const doing = "examining a body";
  constexpr std::size_t room = std::max(sizeof(signature), sizeof(probe_answer));
  if (answer_ == nullptr) answer_ = allocate_host(room);
  if (answer_ == nullptr) fail(no_memory, doing);
  std::memset(answer_, 0, room);
  const void* never = nullptr;
  std::array<void*, 2> parameters{static_cast<void*>(&answer_), static_cast<void*>(&never)};
  check(api.launch(question.function, {}, stream, parameters.data()), doing);
  check(api.synchronize_stream(stream), doing);
  Answer result{};
  std::memcpy(static_cast<void*>(&result), answer_, sizeof result);
  return result;
}

signature device::ask_signature(const task& what) { return ask<signature>(what, what.body->signature_kernel); }

body_usage device::ask_usage(const task& what) {
  const auto answer = ask<probe_answer>(what, what.body->probe_kernel);
  body_usage usage{{}, answer.probed, true};
  if (answer.notes[probe_answer::body_ends] == 0) {
    // The compiler has moved the notes to where they never run, or the body always fails.
    usage.used.add(0, largest_rebuilt_closure);
    return usage;
  }
  usage.may_change_objects = answer.notes[probe_answer::object_changes] != 0;
  for (std::size_t word = 0; word < probe_answer::words; ++word) usage.used.add(word * word_bytes, answer.notes[word]);
  return usage;
}

}  // namespace par::detail::gpu
