// Work whose caller waits for a value.
#pragma once

#include "launch/work.hpp"
#include "reductions/mailbox.hpp"

namespace par::detail {

/// On a GPU the work takes a `mailbox`, and elsewhere it writes `value` itself. Throws any failure that the value comes
/// from. With `may_fail_later`, a GPU's threads may still fail after one of them has posted the value.
void submit_and_wait(work& job, const gpu::mailbox::lease& mailbox, void* value, std::size_t value_size,
                     bool may_fail_later = false);

}  // namespace par::detail
