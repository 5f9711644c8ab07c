#include "reductions/mailbox.hpp"

#include "base/process.hpp"
#include "launch/site.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <utility>

namespace par::detail::gpu {
namespace {

constexpr const char* preparing_reduction = "preparing a reduction";
constexpr std::size_t mailbox_items = words_in(largest_reduced_value);
constexpr std::size_t counter_bytes = 256, least_scratch_bytes = std::size_t{256} << 10;
/// After this, the few microseconds that watching saves no longer matter, and the driver's wait takes over.
constexpr std::chrono::milliseconds longest_watch{2};

/// A list for each GPU. Under bookkeeping().
constinit std::array<mailbox*, most_gpus> spare_mailboxes{};

}  // namespace

mailbox::mailbox(stream_queue& on) : gpu_slot_(on.gpu().slot) {
  const device::scope active(on.gpu());
  items_ = reinterpret_cast<std::uint64_t*>(on.gpu().allocate_host(mailbox_items * sizeof *items_));
  on.gpu().check(items_ != nullptr ? success : no_memory, preparing_reduction);
}

mailbox::lease mailbox::take(stream_queue& on) {
  {
    const std::scoped_lock lock(bookkeeping());
    mailbox*& first = spare_mailboxes.at(on.gpu().slot);
    if (first != nullptr) return lease(std::exchange(first, first->next_spare_));
  }
  return lease(new mailbox(on));
}

void mailbox::returner::operator()(mailbox* used) const noexcept {
  const std::scoped_lock lock(bookkeeping());
  used->next_spare_ = std::exchange(spare_mailboxes[used->gpu_slot_], used);
}

void mailbox::open(stream_queue& on, reduction_plan& plan, std::size_t value_size) {
  const std::size_t words = words_in(value_size);
  const std::size_t bytes = counter_bytes + static_cast<std::size_t>(plan.chunks) * words * sizeof *plan.partials;
  const std::size_t wanted = std::max(bytes + partials_padding, least_scratch_bytes);
  if (wanted > scratch_bytes_ || wanted < scratch_bytes_ / 64) {
    if (scratch_ != nullptr)
      on.free(std::exchange(scratch_, nullptr), std::exchange(scratch_bytes_, 0), region::device);
    scratch_ = on.allocate(wanted, region::device);
    on.gpu().check(scratch_ != nullptr ? success : no_memory, preparing_reduction);
    scratch_bytes_ = wanted;
    counter_is_zero_ = false;
  }
  if (!std::exchange(counter_is_zero_, false)) on.zero(scratch_, counter_bytes);

  plan.finished = reinterpret_cast<unsigned*>(scratch_);
  plan.partials = reinterpret_cast<std::uint32_t*>(scratch_ + counter_bytes);
  plan.mailbox = items_;
  plan.ticket = open(value_size);
  uses_counter_ = true;
}

std::uint32_t mailbox::open(std::size_t value_size) {
  uses_counter_ = false;
  std::fill_n(items_, words_in(value_size), 0);
  return ticket_ = ticket_ + 2 == 0 ? 2 : ticket_ + 2;
}

bool mailbox::is_stamped(std::size_t words, std::uint32_t stamp) const {
  return std::all_of(items_, items_ + words, [stamp](std::uint64_t& item) {
    return std::atomic_ref(item).load(std::memory_order_acquire) >> 32 == stamp;
  });
}

bool mailbox::receive(queue& on, void* value, std::size_t value_size) {
  const std::size_t words = words_in(value_size);
  const auto give_up = std::chrono::steady_clock::now() + longest_watch;
  while (!is_stamped(words, ticket_)) {
    if (!is_stamped(1, ticket_ + 1) && std::chrono::steady_clock::now() < give_up) continue;
    on.wait();
    if (!is_stamped(words, ticket_) && !is_stamped(words, ticket_ + 1)) return false;
    break;
  }
  counter_is_zero_ |= uses_counter_;
  for (std::size_t byte = 0; byte < value_size; byte += 4) {
    const auto word = static_cast<std::uint32_t>(items_[byte / 4]);
    std::memcpy(static_cast<std::byte*>(value) + byte, &word, std::min<std::size_t>(4, value_size - byte));
  }
  return true;
}

}  // namespace par::detail::gpu
