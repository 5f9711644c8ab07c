// Windows cannot copy a process.
#include "os/trial.hpp"

#include <cstdlib>

namespace par::detail::os {

trial_result begin_trial(unsigned /*most_seconds*/) noexcept { return {trial_result::kind::impossible}; }
void end_trial(std::uint64_t /*value*/) noexcept { std::abort(); }
std::uintptr_t forbid_addresses(std::uint64_t /*count*/) noexcept { return 0; }

}  // namespace par::detail::os
