// An array or a piece of shared memory, as a simulated body sees it.
#pragma once

#include "sim/shadow.hpp"

#include <par/detail/memory/storage.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace par::detail::sim {

class checker;

/// The owner of bound handles. It never opens a fast path, so it sees every access.
class watched_memory final : public control {
 public:
  watched_memory(checker& checks, std::byte* first, std::shared_ptr<shadow> kept, std::string array_name,
                 bool shared = false)
      : control(false),
        start(first),
        history(std::move(kept)),
        is_shared(shared),
        may_change(shared),
        checks_(checks),
        name_(std::move(array_name)) {}

  /// What a launch has used an element as.
  enum class role : std::uint8_t { unused, element, bin };

  std::byte* reach(const access& wanted) override { return reach_as(role::element, wanted); }
  std::byte* reach_as(role used, const access& wanted);
  /// An accumulator adds to it. From now on, an element that gets both roles is a mistake.
  void track_roles() { roles_.resize(history->bytes()); }

  std::string name() const override { return name_; }
  std::string noun() const override;
  bool is_written_by_loop() const override { return may_change; }

  /// Scratch is watched as shared memory with a name.
  bool is_scratch() const { return is_shared && !name_.empty(); }
  bool contains(const std::byte* address) const { return address >= start && address < start + history->bytes(); }
  filler blank_value() const { return is_shared ? filler::shared : filler::array; }
  /// Shared memory is about to be used through a plain pointer, so only its changes can be seen.
  void expose();
  /// A view covers all of it and sees more, so there is no need to look for changes.
  void cover();

  std::byte* const start;
  const std::shared_ptr<shadow> history;
  const bool is_shared;
  /// Some handle of this launch can write it.
  bool may_change;
  /// The largest element with members that was used.
  std::size_t struct_size = 0;

  /// The body holds it through this many handles.
  int handles = 0;
  /// It may hold pointers.
  bool has_pointers = false;
  /// It is a vector in a const object.
  bool is_const_member = false;

  /// Once exposed: the bytes as the running thread found them.
  std::vector<std::byte> before;

 private:
  checker& checks_;
  std::string name_;
  /// At the first byte of each element.
  std::vector<role> roles_;
};

}  // namespace par::detail::sim
