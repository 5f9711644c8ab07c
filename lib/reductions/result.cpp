#include "reductions/result.hpp"

#include "base/text.hpp"
#include "device/failures.hpp"
#include "launch/submit.hpp"

#include <par/error.hpp>

namespace par::detail {

void submit_and_wait(work& job, const gpu::mailbox::lease& mailbox, void* value, std::size_t value_size,
                     bool may_fail_later) {
  lineage sources;
  const value_scope noting(job.result_sources, &sources);
  const mark launched = submit(job);
  if (launched.on->with_memory() == nullptr) return;
  may_fail_later |= job.is_checked_afterwards;
  if (!mailbox || (may_fail_later && launched.on->last_fallible() >= launched.sequence)) launched.on->wait();
  const bool arrived = !mailbox || mailbox->receive(*launched.on, value, value_size);
  throw_failure_in(sources);
  launched.on->forget_sources(launched.sequence);
  // Another thread that shares the stream has had the failure.
  if (!arrived) throw kernel_error(text("par: a body failed in the loop at ", place_text(job.what.where)));
}

}  // namespace par::detail
