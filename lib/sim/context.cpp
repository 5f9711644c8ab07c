#include "sim/context.hpp"

#include "core/allocation.hpp"
#include "core/assertion.hpp"
#include "core/text.hpp"
#include "sim/machine.hpp"
#include "sim/shuffle.hpp"

#include <algorithm>
#include <array>

namespace par::detail::sim {
namespace {

class loop_cast final : public cast_list {
 public:
  loop_cast(const index_space& space, const shuffle& order, const std::source_location& where)
      : space_(space), order_(order), where_(where) {}

  std::string group_name(index_t turn) const override { return "index " + index_text(index_at(turn)); }
  std::string position(index_t turn, int /*thread*/) const override {
    return loop_position_text(index_at(turn), place_text(where_));
  }

 private:
  std::vector<index_t> index_at(index_t turn) const {
    std::vector<index_t> index(space_.rank);
    space_.index_at(order_[turn], index.data());
    return index;
  }

  const index_space& space_;
  const shuffle& order_;
  std::source_location where_;
};

}  // namespace

context::context(machine& on, binding& closure) : seed(on.seed), warp_size(on.facts.warp_size), checks(on.clock) {
  std::vector<const allocation*> watched;
  for (use& each : closure.uses()) {
    const auto known = std::ranges::find(watched, each.array) - watched.begin();
    if (known == std::ssize(watched)) {
      watched.push_back(each.array);
      std::byte* const start = each.address != nullptr ? each.address - each.offset : nullptr;
      checks.arrays.emplace_back(checks, start, on.shadow_of(start, each.array->bytes()), each.array->name());
    }
    checks.arrays[known].may_change |= each.writes;
    each.owner = &checks.arrays[known];
  }
  closure_.copy(closure.what().body->closure, closure.bind());
  // It refers to this context, which may end first.
  closure.clear();
}

void context::for_each_index(const index_space& space, const std::source_location& where,
                             const std::function<void(index_t, const index_t*)>& run) {
  const index_t size = space.size();
  const shuffle order(size, seed);
  const loop_cast names(space, order, where);
  const checker::scope checking(checks, names);
  std::array<index_t, max_rank> index{};
  index_t turn = 0;
  try {
    for (; turn < size; ++turn) {
      const index_t position = order[turn];
      space.index_at(position, index.data());
      checks.order.begin_index();
      run(position, index.data());
      checks.settle();
    }
  } catch (const body_fault&) {
    std::rethrow_exception(located_failure(names.position(turn, 0)));
  }
  checks.judge_unwritten(false);
}

}  // namespace par::detail::sim
