#include "sim/context.hpp"

#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "launch/growing_launch.hpp"
#include "memory/allocation.hpp"
#include "os/modules.hpp"
#include "sim/host_pointers.hpp"
#include "sim/machine.hpp"
#include "sim/shuffle.hpp"
#include "sim/stack_watch.hpp"
#include "sim/static_snapshot.hpp"

#include <algorithm>
#include <array>

namespace par::detail::sim {
namespace {

class loop_thread_names final : public thread_names {
 public:
  loop_thread_names(const index_space& space, index_t begin, const shuffle& order, const std::source_location& where,
                    const loop_naming& naming)
      : space_(space), begin_(begin), order_(order), where_(where), naming_(naming) {}

  std::string group_name(index_t turn) const override {
    return naming_.index ? naming_.index(begin_ + order_[turn]) : "index " + index_text(index_at(turn));
  }
  std::string thread_name(int thread) const override { return naming_.inner ? naming_.inner(thread) : ""; }
  const char* cure_inside_group() const override {
    return ", in one inner loop. Add values up with t.sum, make both uses atomic, or split the loop in two";
  }
  std::string position(index_t turn, int thread) const override {
    const std::string inner = thread_name(thread);
    return (inner.empty() ? "" : text("\n  at ", inner)) +
           (naming_.index ? text("\n  at ", group_name(turn), " of the loop at ", place_text(where_))
                          : loop_position_text(index_at(turn), place_text(where_)));
  }

 private:
  std::vector<index_t> index_at(index_t turn) const {
    std::vector<index_t> index(space_.rank);
    space_.index_at(begin_ + order_[turn], index.data());
    return index;
  }

  const index_space& space_;
  index_t begin_;
  const shuffle& order_;
  std::source_location where_;
  const loop_naming& naming_;
};

}  // namespace

context::context(machine& on, binding& closure)
    : seed(on.seed),
      warp_size(on.facts.warp_size),
      checks(on.clock, on.trials.count_for(doubt::struct_member, closure.what().body, closure.what().where)),
      machine_(on),
      where_(closure.what().where),
      only_moves_(closure.what().only_moves),
      pointer_doubts_(on.trials.count_for(doubt::host_pointer, closure.what().body, where_)),
      overwrite_doubts_(on.trials.count_for(doubt::overwrite, closure.what().body, where_)),
      variable_doubts_(on.trials.count_for(doubt::static_variable, closure.what().body, where_)),
      body_code_(reinterpret_cast<const void*>(closure.what().body->closure.copy)),
      stack_bytes_(stack_bytes(closure.what(), closure)) {
  const task& what = closure.what();
  std::vector<const allocation*> watched;
  for (use& each : closure.uses()) {
    const auto known = std::ranges::find(watched, each.array) - watched.begin();
    if (known == std::ssize(watched)) {
      watched.push_back(each.array);
      std::byte* const start = each.address != nullptr ? each.address - each.offset : nullptr;
      checks.arrays.emplace_back(checks, start, on.shadow_of(start, each.array->bytes()), each.array->name());
    }
    watched_memory& array = checks.arrays[known];
    array.may_change |= each.writes;
    array.has_pointers |= !each.pointer_free;
    array.handles += each.handle_bytes != 0 ? 1 : 0;
    array.is_const_member |= each.is_const_member;
    if (each.array == what.overwritten && closure.overwrites(*each.array)) overwritten_ = &array;
    each.owner = &array;
    watch_promises(each, array, closure.serves_part());
  }
  closure_.copy(what.body->closure, closure.bind(true));
  if (!closure.objects().empty()) (objects_ = closure.objects()).link(closure_.get());
  if (closure.growing != nullptr) closure.growing->attach(closure_.get());
  // The other stages get no memory, so each addition and each item is an atomic that the checker sees.
  for (const stage_request& wanted : stage_requests(what, closure_.get())) {
    *wanted.memory = {};
    if (wanted.private_bytes > 0) scratch_.emplace_back(checks, wanted);
  }
  captured_addresses_ = captured_addresses(closure, closure_.get());
  object_addresses_ = objects_.possible_pointers();
  if (const object_graph* const graph = closure.graph()) {
    graph_ = graph->checked();
    graph_addresses_ = graph->possible_pointers();
  }
  // The binding's copy refers to this context, which may end first.
  closure.clear();
}

backend& context::device() const { return machine_; }

context::watched_scratch::watched_scratch(checker& checks, const stage_request& wanted)
    : room(1, wanted.private_bytes),
      memory(checks, room.at(0), std::make_shared<shadow>(wanted.private_bytes, unwritten::some), "scratch", true),
      for_each_lane(host::thread_count(), room.at(0)) {
  wanted.memory->start = static_cast<void*>(for_each_lane.data());
  *wanted.watcher = &memory;
}

void context::renew_scratch() {
  if (scratch_.empty()) return;
  checks.judge_unwritten(true);
  checks.shared.clear();
  for (watched_scratch& each : scratch_) {
    checks.shared.push_back(&each.memory);
    fill(each.memory.start, each.memory.history->bytes(), checks.trials.shared_filler());
    each.memory.cover();
  }
}

void context::watch_promises(use& promised, watched_memory& memory, bool is_part) {
  if (promised.address == nullptr) return;
  if (promised.promised.only_adds != 0) promised.owner = &table_watches_.emplace_back(memory);
  if (promised.promised.keeps_to_rows != 0) promised.owner = &row_watches_.emplace_back(promised, memory, running_row);
  // A part of a launch makes use of that promise only for its own rows.
  if (promised.promised.overwrites == 0 || (is_part && !promised.is_piece)) return;
  const auto size = static_cast<index_t>(promised.element_size), begin = static_cast<index_t>(promised.begin);
  if (std::ranges::count(promised_, memory.start + begin, &overwritten_elements::start) > 0) return;
  std::vector<std::byte> old_values;
  if (const std::byte* const host = promised.array->current_on_host()) {
    old_values.resize(promised.end - promised.begin);
    if (!os::peek(host + begin, old_values)) old_values.clear();
  }
  promised_.push_back({&memory, memory.start + begin, (begin - promised.first_row()) / size,
                       (static_cast<index_t>(promised.end) - begin) / size, promised.element_size,
                       std::move(old_values)});
}

void context::check_overwriting() {
  // Every piece of a loop's first few launches.
  constexpr std::uint64_t always_tried = 64;
  if (promised_.empty() || only_moves_ ||
      (!trial_budget::grants(overwrite_doubts_) && overwrite_doubts_ > always_tried))
    return;
  for (const overwritten_elements& each : promised_) {
    if (checks.overwriting.stale_address() == nullptr) checks.overwriting.find_broken(each);
  }
  if (checks.overwriting.stale_address() != nullptr) overwrite_doubts_ = 0;
}

void context::run(const std::function<void()>& simulate) {
  if (overwritten_ != nullptr) overwritten_->history->blank = unwritten::none;
  checks.trials.rerun = simulate;
  const bool has_doubt = !captured_addresses_.empty() || !object_addresses_.empty() || !graph_addresses_.empty() ||
                         std::ranges::any_of(checks.arrays, &watched_memory::has_pointers);
  if (has_doubt && !only_moves_ && trial_budget::grants(pointer_doubts_)) {
    if (const auto found =
            find_host_pointer(machine_, checks, captured_addresses_, object_addresses_, graph_addresses_)) {
      checks.note_mistake(text(*found, "\n  in the loop at ", place_text(where_)));
      // The next launch has to fail too.
      pointer_doubts_ = 0;
    }
  }
  check_overwriting();
  std::optional<static_snapshot> variables;
  if (!only_moves_ && trial_budget::grants(variable_doubts_)) variables.emplace(body_code_);
  if (!objects_.empty()) objects_.watch();
  run_within_stack(simulate);
  if (!is_intact(graph_))
    throw kernel_error(text("par: " PAR_DETAIL_CHANGED_GRAPH "\n  in the loop at ", place_text(where_)));
  if (!objects_.empty() && objects_.have_changed(false)) throw kernel_error(changed_object_text(where_));
  checks.overwriting.judge(where_);
  if (variables && !checks.mistake) check_variables(*variables);
  if (checks.mistake) throw kernel_error(*checks.mistake);
}

void context::run_within_stack(const std::function<void()>& simulate) {
  const value_scope<rng*> unseeded(mode.generator, nullptr);
  if (only_moves_) return simulate();
  const std::size_t used = recursion_bytes(simulate, body_code_, stack_bytes_);
  if (used <= stack_bytes_) return;
  // A GPU's frames may be larger than the host's.
  constexpr std::size_t most = 512 << 10;
  const std::size_t wanted = std::min(rounded_up(used + used / 2, 1024), most);
  checks.note_mistake(text("par: the body's recursion takes ", bytes_text(used),
                           " of stack, and a GPU's thread would have ", bytes_text(stack_bytes_), ". ",
                           used <= most ? text("Pass par::stack(", wanted, ") as an argument")
                                        : "par::stack gives 512 KiB at most, so recurse less deeply",
                           "\n  in the loop at ", place_text(where_)));
}

void context::check_variables(const static_snapshot& before) {
  std::vector<changed_variable> changed = before.changes();
  // A borrowed variable is watched as an array is.
  std::erase_if(changed, [&](const changed_variable& each) { return machine_.owns(each.start); });
  const changed_variable* const contested = checks.trials.find_contested(changed);
  if (contested == nullptr) return;
  checks.note_mistake(
      text("par: a race on the variable ", contested->name, ": several indices or threads change it, in no ",
           "fixed order. Keep it in a par::array and use atomics, or get a total from par::sum\n  in the loop at ",
           place_text(where_)));
  variable_doubts_ = 0;
}

void context::for_each_position(const index_space& space, index_t begin, index_t end,
                                const std::function<void(index_t, const index_t*)>& visit, const loop_naming& naming) {
  const index_t size = end - begin;
  const shuffle order(size, seed);
  const loop_thread_names names(space, begin, order, where_, naming);
  const checker::scope checking(checks, names);
  std::array<index_t, max_rank> index{};
  index_t turn = 0;
  try {
    os::call_with_escape([&] {
      for (; turn < size; ++turn) {
        const index_t position = begin + order[turn];
        space.index_at(position, index.data());
        checks.order.begin_index();
        renew_scratch();
        checks.resume(0);
        running_row = index[0];
        visit(position, index.data());
        for (row_watch& each : row_watches_) each.settle();
        checks.trials.note_result();
        checks.settle();
        checks.trials.end_index();
      }
    });
  } catch (const body_fault&) {
    std::rethrow_exception(located_failure(names.position(turn, static_cast<int>(checks.order.stamp(0, 0).thread))));
  }
  checks.judge_unwritten(false);
}

}  // namespace par::detail::sim
