#include "launch/chooser.hpp"

#include "base/pool.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "base/tuning_cache.hpp"
#include "device/thread_state.hpp"
#include "launch/costs.hpp"
#include "launch/site.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <bit>

namespace par::detail {
namespace {

// What is supposed until it has been measured, in seconds and bytes.
constexpr double gpu_start = 0.3, gpu_launch = 6e-6, transfer_start = 10e-6;
constexpr double link_rate = 20e9, gpu_rate = 1e12, thread_rate = 8e9, thread_index = 1e-9, gpu_lead = 10;
/// A part of a loop that takes this long says how long the rest would.
constexpr double telling_seconds = 1e-3;

bool could_leave(const task& what, automatic_backend& device) {
  const backend* const target = device.known();
  if (target == nullptr) return what.body->toolchain != nullptr;
  return target != &host_backend() && can_run(what, *target);
}

bool is_all_at_home(binding& closure) {
  return std::ranges::all_of(closure.uses(), [](const use& each) {
    if (each.array->readable.load(std::memory_order_relaxed) != nullptr || each.array->habit.lasts_one_loop)
      return true;
    const std::scoped_lock lock(each.array->mutex);
    return each.array->is_on_host() && !each.array->is_device_only();
  });
}

class automatic_launch {
 public:
  automatic_launch(const work& job, choosing_queue& wanted, launch_frame& frame)
      : wanted_(wanted), frame_(frame), site_(state_of(job.what)), home_(this_thread().own_queue(host_backend())) {
    survey_arrays();
    amount_ = job.amount > 0 ? job.amount : std::max<index_t>(static_cast<index_t>(bytes_) / 4, 1);
    // A few indices in a large array touch little of it.
    bytes_ = std::min(bytes_, 256 * static_cast<double>(amount_));
    find_speeds(job.what);
  }

  mark run(const work& job) {
    const division cuts = job.divide(host_backend());
    if (!wants_sample(job, cuts)) return run_at_best(job, amount_);
    const index_t done = sample_at_home(job, cuts);
    if (done == amount_) return {&home_, home_.next_sequence() - 1};
    return run_at_best(*job.piece(done, amount_), amount_ - done);
  }

 private:
  void survey_arrays() {
    backend* const target = wanted_.owner.known();
    const double measured = target != nullptr ? target->link_bytes_a_second.load() : 0;
    const auto crossing = [&](double bytes) { return transfer_start + bytes / (measured > 0 ? measured : link_rate); };
    binding& closure = frame_.closure;
    // Once a GPU has probed the body, the arrays that it leaves alone cost nothing.
    const body_usage* const usage = closure.what().body->probe_kernel != nullptr ? site_.any_usage() : nullptr;
    for (const use& first : closure.uses()) {
      if (usage != nullptr && (first.handle_bytes == 0 || !usage->may_use(first.position))) continue;
      allocation& array = *first.array;
      if (array.bytes() == 0 || std::ranges::count(ahead_.habits, &array.habit) > 0) continue;
      ahead_.habits.push_back(&array.habit);
      bytes_ += static_cast<double>(first.end - first.begin);
      const bool writes =
          std::ranges::any_of(closure.uses(), [&](const use& each) { return each.array == &array && each.writes; });
      if (writes) written_.push_back(&array.habit);
      const bool reads = !closure.overwrites(array);
      const double one_way = crossing(static_cast<double>(array.bytes()));
      const double there_and_back = one_way * ((reads ? 1 : 0) + (writes ? 1 : 0));

      const std::scoped_lock lock(array.mutex);
      must_leave_ |= array.is_device_only();
      if (!array.has_values()) continue;
      const bool is_there = target != nullptr && array.is_ready_for(*target);
      if (!array.is_on_host()) {
        if (reads) ahead_.moves[at_home].push_back({&array.habit, one_way});
      } else if (is_there) {
        if (writes) written_on_both_.push_back({&array.habit, one_way});
      } else if (first.promised.streams != 0) {
        streaming_ += there_and_back;
      } else if (array.habit.lasts_one_loop) {
        copying_ += there_and_back;
      } else {
        ahead_.moves[away].push_back({&array.habit, there_and_back});
      }
    }
    ahead_.start = target == nullptr || (target->facts.gpu && !has_started_gpu) ? gpu_start : 0;
  }

  void find_speeds(const task& what) {
    const auto size_class = [](auto size) {
      return static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(size)));
    };
    const std::uint64_t key = std::uint64_t{what.where.line()} << 16 | size_class(amount_) << 8 |
                              size_class(bytes_) << 1 | (streaming_ > 0 ? 1 : 0);
    const std::scoped_lock lock(site_.mutex);
    auto known = site_.speeds.find({&wanted_.owner, key});
    if (known == site_.speeds.end()) {
      const std::string cache_key = text(loop_key(what.where, what.body->closure.size), " automatic ", key);
      known = site_.speeds.try_emplace({&wanted_.owner, key}, cache_key).first;
    }
    speeds_ = &known->second;
  }

  /// Returns whether the CPU's time has been measured.
  bool estimate(index_t amount) {
    const std::scoped_lock lock(site_.mutex);
    const double bytes = bytes_ * static_cast<double>(amount) / static_cast<double>(amount_);
    const auto at_home_measured = speeds_->seconds_for(at_home, amount);
    const double threads = host::thread_count();
    ahead_.launch[at_home] = at_home_measured.value_or(bytes / thread_rate / std::min(threads, 6.0) +
                                                       static_cast<double>(amount) * thread_index / threads);
    // A streamed launch's time includes its copies.
    const double supposed = std::max({bytes / gpu_rate, ahead_.launch[at_home] / gpu_lead, streaming_});
    ahead_.launch[away] = std::max(speeds_->seconds_for(away, amount).value_or(supposed), gpu_launch) + copying_;
    return at_home_measured.has_value();
  }

  /// A long loop that has never been timed is not left to a guess.
  bool wants_sample(const work& job, const division& cuts) {
    if (must_leave_ || !cuts.is_loose || job.what.only_moves || !ahead_.moves[at_home].empty()) return false;
    if (cuts.space->axes[0].size() < 64 * host::thread_count() || estimate(amount_)) return false;
    const bool goes_anyway =
        ahead_.start == 0 && ahead_.moves[away].empty() && ahead_.launch[away] < ahead_.launch[at_home];
    return !goes_anyway;
  }

  /// Runs ever larger parts until one has taken long enough to tell. Returns the positions that are done.
  index_t sample_at_home(const work& job, const division& cuts) {
    frame_.closure.serve_part();
    const index_t rows = cuts.space->axes[0].size();
    index_t done = 0, count = std::max<index_t>(rows / 256, 16 * host::thread_count()) * cuts.unit;
    // The first part also wakes the threads, and another may start them. Neither says how long the rest would take.
    for (bool is_first = true;; is_first = false) {
      const bool had_threads = host::pool::has_started();
      count = std::min(count, amount_ - done);
      launch_times times;
      run_admitted(*job.piece(done, done + count), home_, frame_, {&times, "a first part is timed there"});
      done += count;
      const bool tells = times.end->seconds_since(*times.start) >= telling_seconds;
      const bool is_warm = tells && !is_first && had_threads == host::pool::has_started();
      if (done == amount_ || is_warm) {
        const std::scoped_lock lock(site_.mutex);
        speeds_->add(at_home, count, std::move(times), is_warm);
        return done;
      }
      if (!tells) count *= 4;
    }
  }

  verdict decide(index_t amount) {
    if (must_leave_) return {away, verdict::reason::data_is_there};
    estimate(amount);
    const std::scoped_lock lock(bookkeeping());
    // The host has fetched what the GPU wrote, and is likely to do so each time.
    for (const auto& [habit, seconds] : written_on_both_) ahead_.launch[away] += habit->written == away ? seconds : 0;
    const verdict found = weigh(ahead_, wanted_.owner.start_credit);
    for (array_habit* const habit : written_) habit->written = found.where;
    return found;
  }

  /// Null if the GPU turns out to be missing, or of no use.
  queue* admit_away(const work& job) try {
    queue& on = wanted_.definite();
    if (&on == &home_ || !can_run(job.what, on.device())) return nullptr;
    // A part keeps the uses whose promises were settled for the whole.
    if (job.what.body->probe_kernel != nullptr && !frame_.closure.serves_part())
      return prepare(job, on, frame_.closure);
    return admit(job, on, frame_.closure) ? &on : nullptr;
  } catch (const no_device&) {
    if (must_leave_) throw;
    // The CPU needs every array, whatever a probe has left out.
    if (job.what.body->probe_kernel != nullptr && !frame_.closure.serves_part()) prepare(job, home_, frame_.closure);
    wanted_.owner.give_up();
    return nullptr;
  }

  std::string reason_for(const verdict& found, bool is_refused) const {
    if (is_refused) return "no GPU can run it";
    if (must_leave_) return "it uses device memory";
    const std::string times = text("about ", duration_text(ahead_.launch[at_home]), " on the CPU and ",
                                   duration_text(ahead_.launch[away]), " on the GPU, with any copies that it repeats");
    constexpr std::array words{"it takes ", "moving its arrays has not paid yet; it takes ",
                               "starting the GPU has not paid yet; it takes "};
    return words.at(static_cast<std::size_t>(found.why)) + times;
  }

  mark run_at_best(const work& job, index_t amount) {
    const verdict found = decide(amount);
    queue* const there = found.where == away ? admit_away(job) : nullptr;
    const place where = there != nullptr ? away : at_home;
    std::unique_lock lock(site_.mutex);
    const bool is_timed = speeds_->wants_timing(where);
    lock.unlock();
    launch_times times;
    const std::string reason = profile::is_active() ? reason_for(found, where != found.where) : "";
    const mark launched =
        run_admitted(job, there != nullptr ? *there : home_, frame_, {is_timed ? &times : nullptr, reason});
    if (there != nullptr) wanted_.note_sent(launched);
    lock.lock();
    if (is_timed) speeds_->add(where, amount, std::move(times));
    return launched;
  }

  choosing_queue& wanted_;
  launch_frame& frame_;
  site_state& site_;
  queue& home_;
  loop_speeds* speeds_ = nullptr;
  index_t amount_ = 0;

  prospects ahead_;
  std::vector<array_habit*> written_;
  std::vector<prospects::move> written_on_both_;
  double bytes_ = 0;
  /// The seconds that every launch on the GPU would spend on copies: in pieces, and of whole vectors.
  double streaming_ = 0, copying_ = 0;
  bool must_leave_ = false;
};

}  // namespace

mark run_where_best(const work& job, choosing_queue& wanted, launch_frame& frame) {
  queue& home = this_thread().own_queue(host_backend());
  if (!admit(job, home, frame.closure)) return {};
  if (!could_leave(job.what, wanted.owner)) return run_admitted(job, home, frame, {nullptr, "no GPU can run it"});
  const double alone = 1e-9 * state_of(job.what).host_nanoseconds_each * static_cast<double>(job.amount);
  if (alone > 0 && alone < gpu_launch && is_all_at_home(frame.closure)) {
    return run_admitted(job, home, frame, {nullptr, "it ends before a GPU could start it"});
  }
  return automatic_launch(job, wanted, frame).run(job);
}

}  // namespace par::detail
