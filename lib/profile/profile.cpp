#include "profile/profile.hpp"

#include "base/process.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "device/backend.hpp"
#include "profile/table.hpp"
#include "profile/trace.hpp"

#include <par/error.hpp>

#include <cstdio>
#include <deque>
#include <filesystem>
#include <tuple>
#include <utility>

namespace par::detail::profile {
namespace {

/// An array that moves this often is worth a remark.
constexpr int habit = 3;

struct timing {
  row* loop;
  std::unique_ptr<stamp> start, end;
};

/// Under bookkeeping().
struct report {
  std::map<std::tuple<std::string, unsigned, const backend*>, row> rows;
  /// For each queue, since one that nobody waits for must not hold up the others.
  std::map<const queue*, std::deque<timing>> pending;
};

constinit std::atomic<bool> active{false};
constinit thread_local row* current = nullptr;

bool prints() {
  return once([] { return settings::read_flag("PAR_PROFILE", false); });
}

report& the_report() { return immortal<report>(); }

row& row_at(const std::source_location& where, const backend& device) {
  row& found = the_report().rows[{where.file_name(), where.line(), &device}];
  if (found.place.empty()) {
    found.place = text(std::filesystem::path(where.file_name()).filename().string(), ':', where.line());
    found.device = device.facts.id;
  }
  return found;
}

/// False if there is none, or with `waiting` off, if its work has yet to end.
bool collect_timing(std::deque<timing>& pending, bool waiting) {
  std::unique_lock lock(bookkeeping());
  if (pending.empty()) return false;
  timing next = std::move(pending.front());
  pending.pop_front();
  lock.unlock();
  const bool is_over = waiting || next.end->is_reached();
  const double seconds = is_over ? next.end->seconds_since(*next.start) : 0;
  lock.lock();
  next.loop->seconds += seconds;
  if (!is_over) pending.push_front(std::move(next));
  lock.unlock();
  return is_over;
}

/// Calls `change` on the row that the array's traffic is charged to.
template <class Change>
void charge(traced_array& array, const Change& change) {
  if (!is_active()) return;
  const std::string name = array.describe();
  const std::scoped_lock lock(bookkeeping());
  row* loop = current != nullptr ? current : array.history.last_loop;
  if (loop == nullptr) {
    loop = &the_report().rows[{}];
    loop->place = "(outside loops)";
  }
  change(*loop, name);
}

void advise_on_uploads(row& loop, const array_history& history, const std::string& name) {
  if (history.lent && std::exchange(loop.last_lending_launch, loop.launches) != loop.launches &&
      ++loop.lending_launches >= habit) {
    loop.advice["lent"] =
        text("vector arguments went back and forth in ", loop.lending_launches,
             " launches. Keep the data in a par::array, or par::borrow the vector once, outside the loop");
  }
  if (history.uploads < habit || history.evicted) return;
  loop.advice[name] =
      history.downloads >= habit - 1
          ? text(name, " went back and forth ", history.uploads,
                 " times, because the host uses it between loops. Do that "
                 "work in a loop too, or move single elements with get() and set(), or read through read_only()")
          : text(name, " was uploaded ", history.uploads,
                 " times, because on the host a[i] counts as a write. "
                 "Read through read_only(), or change single elements with set()");
}

/// A loop's type does not show its atomics, so this goes by how slow the loop was.
void advise_on_atomics(row& loop, const backend& device) {
  if (loop.crowding_indices == 0) return;
  const double slow_seconds_each = device.facts.gpu ? 0.02e-9 : 1e-9;
  const double launching = device.facts.gpu ? 20e-6 * static_cast<double>(loop.launches) : 0;
  if (loop.seconds - launching < slow_seconds_each * static_cast<double>(loop.crowding_indices)) return;
  loop.advice["atomics"] = text("if its indices add into ", loop.crowded_array,
                                " with atomic_add, they take turns. par::sum is much faster for a total, and "
                                "par::accumulate for a table");
}

/// Nor does it show its inner loops. An index that takes this long does more than to read an element of each array.
void advise_on_products(row& loop, const backend& device) {
  const double slow_seconds_each = device.facts.gpu ? 0.05e-9 : 10e-9;
  if (loop.product_indices == 0 || loop.seconds < slow_seconds_each * static_cast<double>(loop.product_indices)) return;
  loop.advice["product"] =
      "if each index loops over a row of one table and a row or a column of another, par::product_into is many times "
      "faster";
}

/// Waits for the timings that are still on a device, while its driver is alive.
void report_at_exit(bool is_last) {
  for (const queue* const each : all_queues()) {
    std::unique_lock lock(bookkeeping());
    std::deque<timing>& pending = the_report().pending[each];
    lock.unlock();
    try {
      while (collect_timing(pending, true)) {
      }
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): a device that failed has no timings to give
    }
  }
  if (!is_last) return;
  std::vector<row> rows;
  const std::scoped_lock lock(bookkeeping());
  for (const auto& [key, loop] : the_report().rows) {
    rows.push_back(loop);
    // The row of the transfers outside loops has no device.
    if (const backend* const device = std::get<2>(key)) {
      advise_on_atomics(rows.back(), *device);
      advise_on_products(rows.back(), *device);
    }
  }
  std::fputs(table_text(std::move(rows)).c_str(), stderr);
}

bool start_if_wanted() {
  if (prints()) after_last_work = report_at_exit;
  return active = prints() || is_traced();
}

/// For the running loop, if it is profiled.
void advise(const char* subject, std::string_view advice) {
  if (current == nullptr) return;
  const std::scoped_lock lock(bookkeeping());
  current->advice[subject] = advice;
}

}  // namespace

bool is_active() { return active.load(std::memory_order_relaxed); }

scope::scope(const std::source_location& where, queue& on, index_t launches) : on_(on) {
  if (!once([] { return start_if_wanted(); })) return;
  {
    const std::scoped_lock lock(bookkeeping());
    row_ = &row_at(where, on.device());
    row_->launches += launches;
  }
  outer_ = std::exchange(current, row_);
  begin_trace_range(row_->place);
}

scope::~scope() {
  if (row_ == nullptr) return;
  end_trace_range();
  current = outer_;
  try {
    if (!start_ || !prints()) return;
    timing launch{row_, std::move(start_), on_.now()};
    std::unique_lock lock(bookkeeping());
    std::deque<timing>& pending = the_report().pending[&on_];
    pending.push_back(std::move(launch));
    lock.unlock();
    while (collect_timing(pending, false)) {
    }
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): a device that failed has no timings to give
  }
}

void note_shape(std::string_view shape) {
  if (current == nullptr) return;
  const std::scoped_lock lock(bookkeeping());
  current->shape = shape;
}

void note_streaming(index_t pieces) {
  if (current == nullptr) return;
  const std::scoped_lock lock(bookkeeping());
  current->shape += text(", ", pieces, pieces == 1 ? " piece" : " pieces");
}

void note_reason(std::string_view reason) {
  if (current != nullptr) advise("automatic", text("it ran on ", current->device, " because ", reason));
}

void note_launches(index_t launches) {
  if (current == nullptr) return;
  const std::scoped_lock lock(bookkeeping());
  current->launches += launches;
}

void note_crowded(const traced_array& array, index_t indices) {
  if (current == nullptr) return;
  const std::string name = array.describe();
  const std::scoped_lock lock(bookkeeping());
  current->crowded_array = name;
  current->crowding_indices += indices;
}

void note_like_product(index_t indices) {
  if (current == nullptr) return;
  const std::scoped_lock lock(bookkeeping());
  current->product_indices += indices;
}

void note_whole_object() {
  advise(
      "object",
      "the compiler could not show which members of its object the loop uses, so every vector counts as written. Index "
      "member arrays by constants, let member functions inline, or pass a smaller object");
}

void note_closure_on_stack() {
  advise(
      "stack",
      "it misses the fast path, because its captures would lie on the stack. Index captured C arrays by constants. If "
      "the body is long, put __attribute__((always_inline)) after its parameters");
}

void note_use(traced_array& array) { array.history.last_loop = current; }

void note_upload(traced_array& array) {
  charge(array, [&](row& loop, const std::string& name) {
    loop.to_device += array.bytes();
    ++array.history.uploads;
    advise_on_uploads(loop, array.history, name);
  });
}

void note_download(traced_array& array) {
  charge(array, [&](row& loop, const std::string& /*name*/) {
    loop.to_host += array.bytes();
    ++array.history.downloads;
  });
}

void note_partial_transfer(traced_array& array, std::size_t to_device, std::size_t to_host) {
  charge(array, [&](row& loop, const std::string& /*name*/) {
    loop.to_device += to_device;
    loop.to_host += to_host;
  });
}

void note_eviction(traced_array& array) {
  array.history.evicted = true;
  charge(array, [](row& loop, const std::string& /*name*/) {
    loop.advice["evicted"] =
        "idle arrays moved to the host to make room. Drop the handles that are no longer needed, "
        "or raise PAR_MEMORY_LIMIT";
  });
}

void note_spill(traced_array& array) {
  charge(array, [](row& loop, const std::string& name) {
    loop.advice["spilled " + name] = text(name,
                                          " did not fit on the device, so the loop read it from host memory, "
                                          "slowly. Use smaller arrays, or raise PAR_MEMORY_LIMIT");
  });
}

}  // namespace par::detail::profile
