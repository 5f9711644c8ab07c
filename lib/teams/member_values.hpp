// The members of a team run at their own pace on a GPU, so one may find what another stored at any later point. On
// the simulator the second runs after the first, and would repeat `x = 0; x += y;` to the same end. So each time that
// it comes back to an element, the first member's last store overtakes its own.
#pragma once

#include "base/body_allocations.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>

namespace par::detail {

class member_values {
 public:
  /// The first member has found this in an element that it had used before.
  void note(std::span<const std::byte> element, bool is_scalar) {
    const own_allocations of_the_checks;
    const std::size_t unit = unit_of(element, is_scalar);
    for (std::size_t at = 0; at < element.size(); at += unit) seen_.insert(key_of(element.subspan(at, unit)));
  }

  /// For the second member. A value that the first never had stays, since it shows a mistake already.
  void let_first_overtake(std::span<std::byte> element, const std::byte* of_first, bool is_scalar) const {
    const own_allocations of_the_checks;
    const std::size_t unit = unit_of(element, is_scalar);
    for (std::size_t at = 0; at < element.size(); at += unit) {
      if (seen_.contains(key_of(element.subspan(at, unit)))) std::copy_n(of_first + at, unit, &element[at]);
    }
  }

  void clear() { seen_.clear(); }

 private:
  using key = std::pair<const std::byte*, std::string>;

  /// The members of a struct are stored apart, and their sizes are not known.
  static std::size_t unit_of(std::span<const std::byte> element, bool is_scalar) {
    return is_scalar ? element.size() : 1;
  }
  static key key_of(std::span<const std::byte> unit) {
    return {unit.data(), {reinterpret_cast<const char*>(unit.data()), unit.size()}};
  }

  std::set<key> seen_;
};

}  // namespace par::detail
