// Checks par::overwrite. A `T&` does not show whether it is read, so trials run the launch over different old values.
// If the promise holds, they all leave the same.
#pragma once

#include "sim/trials.hpp"

#include <source_location>

namespace par::detail::sim {

/// Adjacent elements whose old values a launch has promised not to need.
struct overwritten_elements {
  watched_memory* memory;
  std::byte* start;
  /// `first` is the number of the one at `start`.
  index_t first, count;
  std::size_t size;
  /// What the host had in them. Empty if that is not known.
  std::vector<std::byte> old_values;
};

class overwrite_check {
 public:
  explicit overwrite_check(trials& runner) : trials_(runner) {}

  /// Before the launch: looks for an element whose old value matters. Whoever then uses it fails.
  void find_broken(const overwritten_elements& promised);
  /// That element, or null.
  const std::byte* stale_address() const { return stale_.address; }
  [[noreturn]] static void report_use(const std::string& element);
  /// After the launch: throws if there was such an element, which nobody has used.
  void judge(const std::source_location& where) const;

 private:
  struct stale_element {
    watched_memory* memory = nullptr;
    const std::byte* address = nullptr;
    index_t number = 0;
  };

  /// The launch, with the first `count` elements taken from `old_values` and the others 0.
  os::trial_result try_old_values(const overwritten_elements& promised, index_t count,
                                  std::span<const std::byte> old_values);

  trials& trials_;
  stale_element stale_;
};

}  // namespace par::detail::sim
