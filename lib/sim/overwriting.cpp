// Checks par::overwrite. A `T&` does not show whether it is read, so copies of the process run the launch over
// different old values. If the promise holds, they all leave the same.
#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/text.hpp"
#include "sim/checker.hpp"
#include "sim/digest.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace par::detail::sim {
namespace {

/// As numbers of any type they are large and positive, large and negative, odd and even, and the ends of
/// their range. The first trial has zeros.
constexpr std::array<std::uint8_t, 5> other_old_bytes{0x4B, 0xCA, 0x7F, 0x80, 0xFF};
constexpr unsigned seconds_for_a_trial = 60;
/// A longer number may end in padding.
constexpr std::size_t longest_plain_number = 8;

}  // namespace

void checker::add_to_digest(std::span<const std::byte> bytes) {
  for (const std::byte each : bytes) digest_ = mixed(digest_, std::to_integer<unsigned>(each));
}

void checker::note_result() {
  // Its type is not known here, and only its first byte is sure not to be padding.
  if (trial_ == trial_kind::overwriting) add_to_digest(result.first(std::min<std::size_t>(result.size(), 1)));
}

void checker::end_trial_with_digest() {
  for (const used_element& each : used_in_trial_) {
    if (each.mark_value_bits == nullptr) {
      add_to_digest({each.address, each.scalar ? std::min(each.size, longest_plain_number) : 1});
      continue;
    }
    const aligned_room bits(1, each.size);
    each.mark_value_bits(bits.at(0));
    for (std::size_t byte = 0; byte < each.size; ++byte) bits.at(0)[byte] &= each.address[byte];
    add_to_digest({bits.at(0), each.size});
  }
  os::end_trial(digest_);
}

os::trial_result checker::try_old_values(const overwritten_elements& promised, index_t count,
                                         std::span<const std::byte> old_values) {
  const os::trial_result outcome = os::begin_trial(seconds_for_a_trial);
  if (outcome.how != os::trial_result::kind::running) return outcome;
  trial_ = trial_kind::overwriting;
  std::memset(promised.start, 0, promised.count * promised.size);
  std::ranges::copy(old_values.first(count * promised.size), promised.start);
  try {
    rerun();
  } catch (...) {
    os::end_trial(0);
  }
  // Padding keeps its old bytes, and no element starts with it.
  for (index_t k = 0; k < promised.count; ++k) add_to_digest({promised.start + k * promised.size, 1});
  end_trial_with_digest();
}

void checker::find_broken_overwrite(const overwritten_elements& promised) {
  const os::trial_result usual = try_old_values(promised, 0, {});
  // A launch that fails anyway has its own report.
  if (usual.how != os::trial_result::kind::ended || usual.value == 0) return;
  const auto matter = [&](std::span<const std::byte> old_values) {
    if (old_values.empty() || try_old_values(promised, promised.count, old_values) == usual) return false;
    // The body may not repeat itself at all.
    if (try_old_values(promised, 0, {}) != usual) return true;
    index_t harmless = 0, harmful = promised.count;
    while (harmful - harmless > 1) {
      const index_t middle = std::midpoint(harmless, harmful);
      (try_old_values(promised, middle, old_values) == usual ? harmless : harmful) = middle;
    }
    stale_ = {promised.memory, promised.start + harmless * promised.size, promised.first + harmless};
    return true;
  };
  const std::size_t bytes = promised.count * promised.size;
  for (const std::uint8_t old_byte : other_old_bytes) {
    if (matter(std::vector(bytes, std::byte{old_byte}))) return;
  }
  // A body that looks for one value shows only with the real ones, which are on the host or still on the device.
  matter(promised.old_values.empty() ? std::vector(promised.start, promised.start + bytes) : promised.old_values);
}

void checker::report_stale_use(watched_memory& memory, const access& wanted) const {
  throw body_fault(text("par: ", name_of(memory, wanted).text(),
                        " is read before it is written, or is written only in part, so its old value matters. Pass it "
                        "without par::overwrite"));
}

void checker::judge_overwriting(const std::source_location& where) const {
  if (stale_.memory == nullptr) return;
  throw kernel_error(
      text("par: element ", stale_.number, " of ", stale_.memory->noun(),
           ", counted through its rows, is never written, but par::overwrite has given up its old value. "
           "Write every element, slice the argument, or pass it without par::overwrite\n  in the loop at ",
           place_text(where)));
}

}  // namespace par::detail::sim
