#include "launch/submit.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "launch/chooser.hpp"
#include "launch/launch.hpp"
#include "launch/recorder.hpp"

namespace par::detail {
namespace {

/// Takes one of the thread's spare frames. Loops nest on the CPU, so one is not enough.
class frame_loan : immovable {
 public:
  frame_loan() : spares_(this_thread().spare_frames) {
    if (spares_.empty()) spares_.push_back(std::make_shared<launch_frame>());
    frame_ = std::move(spares_.back());
    spares_.pop_back();
  }
  ~frame_loan() {
    frame_->closure.clear();
    frame_->arrays.clear();
    spares_.push_back(std::move(frame_));
  }

  launch_frame& operator*() const { return *frame_; }

 private:
  std::vector<std::shared_ptr<launch_frame>>& spares_;
  std::shared_ptr<launch_frame> frame_;
};

}  // namespace

mark submit(const work& job) { return submit(job, this_thread().current_queue()); }

mark submit(const work& job, queue& wanted) {
  if (is_simulating()) {
    throw body_fault(text("par: the loop at ", place_text(job.what.where),
                          " is inside another loop's body, which a GPU "
                          "cannot do; use a plain for loop there, or one par::ndrange for both"));
  }
  if (is_recording()) {
    static_cast<recorder*>(mode.guard)->add(job, wanted);
    return {};
  }
  const frame_loan loan;
  choosing_queue* const chooser = wanted.that_chooses();
  if (chooser != nullptr && job.what.body->host_signature != nullptr) {
    (*loan).closure.find(job.what);
    return run_where_best(job, *chooser, *loan);
  }
  queue* const on = prepare(job, wanted, (*loan).closure);
  if (on == nullptr) return {};
  const mark launched =
      run_admitted(job, *on, *loan, {nullptr, chooser != nullptr ? "only a GPU can run its body" : ""});
  if (chooser != nullptr) chooser->note_sent(launched);
  return launched;
}

}  // namespace par::detail
