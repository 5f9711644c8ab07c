#include "counters/growing_list.hpp"

#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/ledger.hpp"
#include "os/os.hpp"
#include "sim/allocations.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

namespace par::detail {

unsigned long long growth_budget::take(int segment, const std::function<std::byte*(std::size_t)>& allocate) {
  // Half of the host's, since its system grants more memory than it has, and ends the program that uses it.
  std::size_t allowed = os::memory_available() / 2;
  if (&on_ != &host_backend()) {
    // No array can move out while the kernel runs, so the lists always get the share that scratch does.
    ledger& account = ledger::of(on_);
    const std::size_t limit = account.limit();
    allowed = std::max(limit - std::min(account.held(), limit), limit / 8);
  }
  const std::size_t bytes = bytes_of(segment);
  const std::byte* const block = refused_place_ == 0 && taken_ + bytes <= allowed ? allocate(bytes) : nullptr;
  if (block == nullptr) {
    if (refused_place_ == 0) refused_place_ = index_t{1} << segment;
    return list_segments::refused;
  }
  taken_ += bytes;
  return reinterpret_cast<std::uintptr_t>(block);
}

std::exception_ptr growth_budget::failure() const {
  if (refused_place_ == 0) return {};
  return std::make_exception_ptr(out_of_memory(text("par: ", noun_, " of the loop at ", place_text(where_),
                                                    " has grown past ", refused_place_, " items, and ", on_.facts.name,
                                                    " has no memory for more. The loop has stopped. Check that it does "
                                                    "not push for ever; or free some arrays, or raise "
                                                    "set_memory_limit()")));
}

host_list::host_list(growth_budget& budget, index_t capacity) : list_segments{}, budget_(budget), capacity_(capacity) {
  blocks_.reserve(most);
  blocks_.emplace_back(capacity, budget.bytes_of(0));
}

void add_segment(list_segments& list, int number) noexcept {
  auto& own = static_cast<host_list&>(list);
  const sim::own_allocations of_the_list;
  const std::scoped_lock lock(own.budget_.mutex);
  const std::atomic_ref address(list.addresses[number]);
  if (address != 0) return;
  address = own.budget_.take(number, [&](std::size_t bytes) -> std::byte* {
    try {
      return own.blocks_.emplace_back(1, bytes).at(0);
    } catch (const std::exception&) {
      return nullptr;
    }
  });
}

namespace gpu {

segment_server::segment_server(attempt& launch, growth_budget& budget, std::size_t lists)
    : launch_(launch),
      budget_(budget),
      alone_(launch.on.device.growth_mutex),
      mailbox_(mailbox::take(launch.on.owner)),
      requests_(reinterpret_cast<segment_requests*>(mailbox_->items()), lists) {
  std::ranges::fill(requests_, segment_requests{});
}

segment_server::~segment_server() { launch_.on.device.free_from_kernel(segments_); }

void segment_server::answer(segment_requests& list) {
  for (int number = 0; number < list_segments::most; ++number) {
    if (std::atomic_ref(list.asked[number]) == 0 || list.answers[number] != 0) continue;
    std::atomic_ref(list.answers[number]) = budget_.take(number, [&](std::size_t bytes) -> std::byte* {
      std::byte* const block = launch_.on.device.allocate_for_kernel(bytes);
      return block != nullptr ? segments_.emplace_back(block) : nullptr;
    });
  }
}

void segment_server::serve() {
  using namespace std::chrono_literals;
  launcher& on = launch_.on;
  const auto start = std::chrono::steady_clock::now();
  status state = not_ready;
  while ((state = on.device.api.query_stream(on.stream)) == not_ready) {
    for (segment_requests& list : requests_) answer(list);
    // A sleep would lengthen a short loop by too large a part.
    if (std::chrono::steady_clock::now() - start > 50ms) std::this_thread::sleep_for(100us);
  }
  on.device.check(state, "running its loops");

  const std::source_location& where = launch_.job.what.where;
  std::exception_ptr failure = budget_.failure();
  if (std::ranges::any_of(requests_, &segment_requests::has_timed_out)) {
    failure = std::make_exception_ptr(
        kernel_error(text("par: the loop at ", place_text(where),
                          " has stopped: it asked the host for more memory, and got no answer for seconds. "
                          "The host cannot answer under CUDA_LAUNCH_BLOCKING, a profiler or a debugger")));
  }
  if (!failure) return;
  on.owner.note_fallible();
  log_failure({&on.owner, on.owner.next_sequence()}, {this_thread().id, where.file_name(), where.line()}, failure);
}

}  // namespace gpu
}  // namespace par::detail
