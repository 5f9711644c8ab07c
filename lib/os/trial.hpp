// Tries something out in a copy of the process, where it can print, crash or hang without harm.
#pragma once

#include <cstdint>

namespace par::detail::os {

struct trial_result {
  enum class kind : std::uint8_t {
    /// This is the copy, which has to call end_trial().
    running,
    /// The system makes no copies, or had no room for one.
    impossible,
    ended,
    /// It touched memory that is not there.
    faulted,
    /// It ran out of time, or died in another way.
    lost
  };

  kind how;
  /// What end_trial() was given, or the address of the fault.
  std::uint64_t value = 0;

  friend bool operator==(const trial_result&, const trial_result&) = default;
};

/// Returns twice: at once in the copy, and in the original when the copy has ended.
trial_result begin_trial(unsigned most_seconds) noexcept;
[[noreturn]] void end_trial(std::uint64_t value) noexcept;
/// Addresses that fault when they are used, until unmap(). 0 if there is no room, or there are no trials.
std::uintptr_t forbid_addresses(std::uint64_t count) noexcept;

}  // namespace par::detail::os
