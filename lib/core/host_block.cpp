#include "core/host_block.hpp"

#include "core/settings.hpp"
#include "core/text.hpp"
#include "core/thread_state.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <atomic>
#include <cstring>
#include <new>

namespace par::detail {
namespace {

constexpr std::align_val_t alignment{256};
/// From here on, fresh pages are cheaper than zeroing used ones.
constexpr std::size_t mapped_from = std::size_t{1} << 20;

/// Under the simulator small arrays get pages of their own too, so that they can be guarded. A process can have only
/// so many mappings.
constexpr int most_small_mappings = 4096;
constinit std::atomic<int> small_mappings{0};

bool is_simulating() {
  if (const queue* const chosen = this_thread().chosen) return chosen->device().facts.id == "sim";
  // Asking for the default device could start a driver.
  static const bool by_default = settings::read("PAR_DEVICE").value_or("").starts_with("sim");
  return by_default;
}

}  // namespace

std::byte* host_block::get() {
  guard_.reset();
  allowed_ = os::page_access::all;
  if (start_ != nullptr) return start_;
  const bool is_small = bytes_ < mapped_from;
  const bool wants_pages = !is_small || (bytes_ > 0 && small_mappings < most_small_mappings && is_simulating());
  void* block = nullptr;
  if (!wants_pages) {
    block = ::operator new(bytes_, alignment, std::nothrow);
    if (block != nullptr) std::memset(block, 0, bytes_);
  } else if (bytes_ <= os::memory_total()) {
    block = os::map_zeroed(bytes_);
  }
  if (block == nullptr) {
    throw out_of_memory(text("par: out of host memory: ", bytes_text(bytes_), " wanted, ",
                             bytes_text(os::memory_total() - os::memory_available()), " held by all programs, ",
                             bytes_text(os::memory_available()),
                             " free. Check the array's size, or work on it in parts"));
  }
  mapped_ = wants_pages;
  if (mapped_ && is_small) ++small_mappings;
  return start_ = static_cast<std::byte*>(block);
}

void host_block::guard(os::page_access allowed, std::string message) {
  guard_.reset();
  guard_ = std::make_unique<os::page_guard>(start_, bytes_, allowed, std::move(message));
  allowed_ = allowed;
}

host_block::~host_block() {
  if (start_ == nullptr || borrowed_) return;
  guard_.reset();
  if (!mapped_) {
    ::operator delete(start_, alignment);
  } else {
    if (bytes_ < mapped_from) --small_mappings;
    os::unmap(start_, bytes_);
  }
}

}  // namespace par::detail
