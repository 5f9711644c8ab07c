// The words of the checker's reports. Each names the element, who used it, and the usual cure.
#include "base/assertion.hpp"
#include "base/text.hpp"
#include "sim/checker.hpp"

namespace par::detail::sim {
namespace {

const char* verb_for(unsigned uses) {
  if ((uses & plain_write) != 0) return "writes it";
  if ((uses & atomic_write) != 0)
    return (uses & plain_read) != 0 ? "uses it with and without atomics" : "changes it atomically";
  return uses != 0 ? "uses it" : "uses it atomically";
}

}  // namespace

std::string checker::element_name::text() const {
  if (rank == 0) return detail::text("byte ", index[0], " of ", memory->noun());
  return detail::text("element ", index_text(std::span(index).first(rank)), " of ", memory->noun());
}

std::string checker::position() const {
  const cell own = order.stamp(0, 0);
  return names_->position(order.turn_of(own), static_cast<int>(own.thread));
}

std::string checker::race_text(const element_name& name, cell other, unsigned uses) const {
  const bool same_block = order.is_of_this_group(other);
  if (same_block && order.precedes_nowait(other)) {
    const std::string later = names_->thread_name(static_cast<int>(order.stamp(0, 0).thread));
    return text("par: a race on ", name.text(), ": ",
                other.thread != 0 ? "an index of a nowait loop " : "the code after a nowait loop ",
                verb_for(other.uses), ", and with no barrier between them ",
                later.empty() ? "the code after it" : later + " of a later loop", ' ', verb_for(uses),
                ". Until the next barrier, an index may use only what the same index of a loop over an equal space "
                "wrote. Remove that nowait");
  }
  const auto who = [&](cell use) {
    return same_block ? names_->thread_name(static_cast<int>(use.thread)) : names_->group_name(order.turn_of(use));
  };
  const char* const cure =
      same_block ? names_->cure_inside_group()
                 : ", in no fixed order. Make both uses atomic, as par::atomic_add is, or read from one array and "
                   "write to another";
  const std::string own = who(order.stamp(uses, uses));
  // Inner indices share the numbers of threads.
  return text("par: a race on ", name.text(), ": ", who(other) == own ? "another inner index" : who(other), ' ',
              verb_for(same_block ? other.uses : other.block_uses), " and ", own, ' ', verb_for(uses), cure,
              order.seems_ordered(other)
                  ? ". A warp's sync orders only its own lanes, and a fence hands data on only if an atomic follows "
                    "it; between blocks it has to be t.fence()"
                  : "",
              name.memory->handles > 1 ? text(". The body holds ", name.memory->handles,
                                              " handles of this one array: copies and views share their elements, "
                                              "and clone() makes another array")
                                       : "");
}

void checker::report_unwritten(const element_name& name, cell user) const {
  throw kernel_error(text("par: ", name.text(), " is read, but nothing has written it. ",
                          name.memory->is_scratch()
                              ? "With par::uninitialized, scratch starts without values for each index: write it first"
                          : name.memory->is_shared
                              ? "Shared memory starts without values: write it, then call t.sync()"
                              : "par::empty leaves an array without values: write it first, or make it with "
                                "par::array, which starts as zeros",
                          names_->position(order.turn_of(user), static_cast<int>(user.thread))));
}

void checker::report_leak(const suspect& stored) const {
  throw kernel_error(
      text("par: ", stored.name.text(),
           shared.front()->is_scratch()
               ? " is given a value from scratch that nothing had written. With par::uninitialized, scratch starts "
                 "without values "
                 "for each index: write it first"
               : " is given a value from shared memory that no thread had written yet. Put t.sync() between "
                 "one thread's write and another's read, and write every element that is read",
           names_->position(order.turn_of(stored.user), static_cast<int>(stored.user.thread))));
}

}  // namespace par::detail::sim
