#include "launch/segment_store.hpp"

#include "base/body_allocations.hpp"
#include "base/text.hpp"
#include "memory/ledger.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <atomic>
#include <vector>

namespace par::detail {

segment_store::segment_store(backend& on, std::size_t item_size, const char* noun, const std::source_location& where)
    : list_segments{},
      on_(on),
      item_size_(item_size),
      limit_(&on != &host_backend() ? ledger::of(on).limit() : 0),
      noun_(noun),
      where_(where) {}

segment_store::~segment_store() {
  std::vector<std::byte*> blocks;
  for (int segment = 0; segment < most; ++segment) {
    if (address_of(segment) != nullptr) blocks.push_back(address_of(segment));
  }
  if (!blocks.empty()) on_.free_from_body(blocks);
  on_.segment_bytes -= taken_;
}

unsigned long long segment_store::take(int segment) noexcept {
  const std::scoped_lock lock(mutex_);
  const std::atomic_ref address(addresses[segment]);
  if (address != 0) return address;
  std::size_t allowed = 0;
  if (&on_ == &host_backend()) {
    // Its system grants more memory than it has, and ends the program that uses it.
    allowed = os::memory_available() / 2;
  } else {
    // No array can move out while the kernel runs, so the lists always get the share that scratch does.
    allowed = std::max(limit_ - std::min(ledger::of(on_).held(), limit_), limit_ / 8);
  }
  const std::size_t bytes = bytes_of(segment);
  const std::byte* const block =
      refused_place_ == 0 && on_.segment_bytes + bytes <= allowed ? on_.allocate_for_body(bytes) : nullptr;
  if (block == nullptr) {
    if (refused_place_ == 0) refused_place_ = index_t{1} << segment;
    return address = refused;
  }
  taken_ += bytes;
  on_.segment_bytes += bytes;
  return address = reinterpret_cast<std::uintptr_t>(block);
}

int segment_store::last_segment() const {
  int segment = most - 1;
  while (segment >= 0 && address_of(segment) == nullptr) --segment;
  return segment;
}

std::exception_ptr segment_store::failure() const {
  if (has_timed_out_) {
    return std::make_exception_ptr(
        kernel_error(text("par: the loop at ", place_text(where_),
                          " has stopped: it asked the host for more memory, and got no answer for seconds. "
                          "The host cannot answer under CUDA_LAUNCH_BLOCKING, a profiler or a debugger")));
  }
  if (refused_place_ == 0) return {};
  return std::make_exception_ptr(
      out_of_memory(text("par: ", noun_, " of the loop at ", place_text(where_), " has grown past ",
                         bytes_text(item_size_ * static_cast<std::size_t>(refused_place_)), ", and ", on_.facts.name,
                         " has no memory for more. The loop has stopped. Check that it does not add for ever; or free "
                         "some arrays, or raise set_memory_limit()")));
}

void add_segment(list_segments& list, int number) noexcept {
  const own_allocations of_the_list;
  static_cast<segment_store&>(list).take(number);
}

}  // namespace par::detail
