#include "base/assertion.hpp"
#include "base/text.hpp"

#include <par/detail/base/refuse.hpp>
#include <par/error.hpp>
#include <par/space.hpp>

#include <algorithm>
#include <span>

namespace par::detail {

index_t index_space::size() const {
  if (rank == 1) return axes[0].size();
  const auto used = std::span(axes).first(rank);
  if (std::ranges::any_of(used, [](const range& axis) { return axis.size() == 0; })) return 0;
  index_t product = 1;
  for (const range& axis : used) {
    if (product > INT64_MAX / axis.size()) {
      throw error(text("par: ", shape_text(*this), " is more than a par::index_t can count; check the extents"));
    }
    product *= axis.size();
  }
  return product;
}

index_space index_space::part(int axis, index_t first, index_t size) const {
  const range& along = axes[axis];
  index_space smaller = *this;
  // The index after the last may not fit in an index_t, but its neighbour does.
  smaller.axes[axis] = {along[first], along[first + size - 1] + (along.step() > 0 ? 1 : -1), along.step()};
  return smaller;
}

void index_space::index_at(index_t position, index_t* index) const {
  for (int axis = rank - 1; axis > 0; --axis) {
    index[axis] = axes[axis][position % axes[axis].size()];
    position /= axes[axis].size();
  }
  if (rank > 0) index[0] = axes[0][position];
}

void refuse(const char* reason) { fail(text("par: ", reason)); }

void refuse_unsigned(std::uint64_t value) {
  fail(text("par: ", value, " does not fit in a par::index_t. It is ", static_cast<index_t>(value),
            " as a signed number: did an unsigned subtraction, such as v.size() - 1, wrap around?"));
}

void refuse_range(index_t first, index_t last, index_t step) {
  fail(text("par: range(", first, ", ", last, ", ", step, ") ",
            step == 0 ? "has a step of 0; use a positive step to count up or a negative one to count down"
                      : "has more indices than a par::index_t can count; split it"));
}

void refuse_axis(int axis, int rank) {
  fail(text("par: there is no axis ", axis, "; the axes here are 0 to ", rank - 1));
}

}  // namespace par::detail
