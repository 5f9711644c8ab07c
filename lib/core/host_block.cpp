#include "core/host_block.hpp"

#include "core/settings.hpp"
#include "core/text.hpp"
#include "core/thread_state.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <atomic>
#include <cstring>
#include <new>
#include <utility>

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

host_block::host_block(borrowed_memory borrowed)
    : bytes_(borrowed.repacked ? borrowed.rows.bytes() : borrowed.rows.span()),
      borrowed_(std::move(borrowed)),
      start_(is_repacked() ? nullptr : borrowed_.start) {}

std::byte* host_block::get() {
  guard_.reset();
  allowed_ = os::page_access::all;
  if (start_ == nullptr) allocate();
  if (is_repacked() && !std::exchange(holds_rows_, true)) {
    const auto [count, row_bytes, pitch] = borrowed_.rows;
    for (std::size_t y = 0; y < count; ++y) std::memcpy(start_ + y * row_bytes, borrowed_.start + y * pitch, row_bytes);
  }
  return start_;
}

void host_block::give_back() {
  if (!holds_rows_) return;
  const std::byte* const packed = get();
  holds_rows_ = false;
  if (!borrowed_.writable) return;
  const auto [count, row_bytes, pitch] = borrowed_.rows;
  for (std::size_t y = 0; y < count; ++y) std::memcpy(borrowed_.start + y * pitch, packed + y * row_bytes, row_bytes);
}

void host_block::save() const {
  if (borrowed_.file && borrowed_.writable) borrowed_.file->save();
}

void host_block::allocate() {
  const bool is_small = bytes_ < mapped_from;
  const bool wants_pages =
      !is_small || (bytes_ > 0 && small_mappings < most_small_mappings && (own_pages_ || is_simulating()));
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
  owned_ = true;
  start_ = static_cast<std::byte*>(block);
}

void host_block::guard(os::page_access allowed, std::string message) {
  guard_.reset();
  guard_ = std::make_unique<os::page_guard>(start_, bytes_, allowed, std::move(message));
  allowed_ = allowed;
}

host_block::~host_block() {
  if (!owned_) return;
  guard_.reset();
  if (!mapped_) {
    ::operator delete(start_, alignment);
  } else {
    if (bytes_ < mapped_from) --small_mappings;
    os::unmap(start_, bytes_);
  }
}

}  // namespace par::detail
