#include "memory/host_block.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "os/os.hpp"

#include <par/detail/base/once.hpp>
#include <par/error.hpp>

#include <atomic>
#include <cstring>
#include <new>
#include <tuple>
#include <utility>

namespace par::detail {
namespace {

constexpr std::align_val_t alignment{256};
/// From here on a block has pages of its own, which cost nothing until they are touched.
constexpr std::size_t mapped_from = std::size_t{1} << 20;

/// Under the simulator small arrays get pages of their own too, so that they can be guarded. A process can have only
/// so many mappings.
constexpr int most_small_mappings = 4096;
constinit std::atomic<int> small_mappings{0};

/// The block that ended last, with its size in its first bytes. A temporary array mostly has the size of the one
/// before it, and zeroing that one's pages takes a fraction of the time of faulting in new ones.
constinit std::atomic<void*> spare_block{nullptr};
constexpr std::size_t largest_spare = std::size_t{32} << 20;

void unmap_spare(void* block) noexcept {
  if (block != nullptr) os::unmap(block, *static_cast<std::size_t*>(block));
}

void* take_pages(std::size_t bytes) noexcept {
  void* const spare = spare_block.exchange(nullptr);
  if (spare != nullptr && *static_cast<std::size_t*>(spare) == bytes) return std::memset(spare, 0, bytes);
  unmap_spare(spare);
  return os::map_zeroed(bytes);
}

void give_up_pages(void* block, std::size_t bytes) noexcept {
  if (bytes < mapped_from || bytes > largest_spare) return os::unmap(block, bytes);
  unmap_spare(spare_block.exchange(new (block) std::size_t(bytes)));
}

}  // namespace

bool uses_simulator() {
  if (const queue* const chosen = this_thread().chosen) return chosen->device().facts.id == "sim";
  // Asking for the default device could start a driver.
  return once([] { return settings::read("PAR_DEVICE").value_or("").starts_with("sim"); });
}

host_block::host_block(borrowed_memory borrowed)
    : bytes_(borrowed.repacked ? borrowed.rows.bytes() : borrowed.rows.span()),
      borrowed_(std::move(borrowed)),
      start_(is_repacked() ? nullptr : borrowed_.start) {}

std::byte* host_block::get() {
  lift_guard();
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
      !is_small || (bytes_ > 0 && small_mappings < most_small_mappings && (own_pages_ || uses_simulator()));
  void* block = nullptr;
  if (!wants_pages) {
    block = ::operator new(bytes_, alignment, std::nothrow);
    if (block != nullptr) std::memset(block, 0, bytes_);
  } else if (bytes_ <= os::memory_total()) {
    block = take_pages(bytes_);
  }
  if (block == nullptr) refuse_host_memory(bytes_);
  mapped_ = wants_pages;
  if (mapped_ && is_small) ++small_mappings;
  owned_ = true;
  start_ = static_cast<std::byte*>(block);
}

bool host_block::overlaps(const void* start, std::size_t bytes) const {
  const auto meets = [first = reinterpret_cast<std::uintptr_t>(start), bytes](const void* own, std::size_t size) {
    const auto own_first = reinterpret_cast<std::uintptr_t>(own);
    return own != nullptr && first < own_first + size && own_first < first + bytes;
  };
  return meets(start_, bytes_) || (is_repacked() && meets(borrowed_.start, borrowed_.rows.span()));
}

bool host_block::overlaps(const host_block& other) const {
  return other.is_borrowed() ? overlaps(other.borrowed_.start, other.borrowed_.rows.span())
                             : other.start_ != nullptr && overlaps(other.start_, other.bytes_);
}

void host_block::swap(host_block& other) noexcept {
  lift_guard();
  other.lift_guard();
  const auto fields = [](host_block& of) {
    return std::tie(of.bytes_, of.start_, of.owned_, of.own_pages_, of.mapped_);
  };
  auto own = fields(*this), theirs = fields(other);
  own.swap(theirs);
}

bool host_block::allows_more_than(os::page_access allowed) const {
  const bool has_own_pages =
      mapped_ || (is_borrowed() && borrowed_.writable && can_be_shared() && bytes_ >= 2 * os::page_bytes());
  return has_own_pages && (!guard_ || allowed < guard_->allowed() || guard_->was_crossed());
}

std::string kept_pointer_text(std::string_view owner, const std::source_location& loop, os::page_access allowed) {
  return text("par: a pointer, reference or iterator into ", owner, " was kept across the loop at ", place_text(loop),
              " and then ", allowed == os::page_access::none ? "used" : "written through",
              ". It lasts only until the next loop that uses those elements; take it again after the loop\n");
}

void host_block::guard(os::page_access allowed, const std::string& message,
                       std::span<const std::span<std::byte>> inner) {
  lift_guard();
  guard_ = std::make_unique<os::page_guard>(start_, bytes_, allowed, message);
  for (const std::span<std::byte> each : inner)
    inner_guards_.push_back(std::make_unique<os::page_guard>(each.data(), each.size(), allowed, message));
}

void host_block::watch(os::page_access allowed, std::string message) {
  lift_guard();
  // The pages at each end of borrowed memory hold other things too.
  const std::size_t page = os::page_bytes(), lead = (0 - reinterpret_cast<std::uintptr_t>(start_)) % page;
  guard_ = std::make_unique<os::page_guard>(start_ + lead, mapped_ ? bytes_ : (bytes_ - lead) / page * page, allowed);
  watch_message_ = std::move(message);
}

void host_block::lift_guard() noexcept {
  if (!guard_) return;
  const bool was_crossed = guard_->was_crossed();
  guard_.reset();
  inner_guards_.clear();
  if (was_crossed) log_unless_seen(std::make_exception_ptr(kernel_error(watch_message_)));
}

host_block::~host_block() {
  lift_guard();
  if (!owned_) return;
  if (!mapped_) {
    ::operator delete(start_, alignment);
  } else {
    if (bytes_ < mapped_from) --small_mappings;
    give_up_pages(start_, bytes_);
  }
}

}  // namespace par::detail
