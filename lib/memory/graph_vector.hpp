// The owner of a par::vector's elements while they are packed in a graph of objects.
#pragma once

#include "os/page_guard.hpp"

#include <par/detail/memory/vector_storage.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace par::detail {

class object_graph;

/// The graphs' lock guards it. Its memory is reused and never freed, since another thread may be looking at its gates.
class graph_vector final : public control {
 public:
  graph_vector() : control(false) {}
  ~graph_vector() = default;

  std::byte* reach(const access& wanted) override;
  std::string name() const override { return {}; }

  enum class leaving : std::uint8_t { with_values, without_values, for_good };
  /// Leaves the vector with no owner. It throws only `with_values`.
  void leave(leaving why);

  bool is_writable() const { return member_tag(elements.tag).kind() != member_kind::pointer_vector; }

  /// Null once it has left.
  object_graph* graph = nullptr;
  vector_words elements{};
  /// Among the graph's vectors, and in its image.
  std::size_t number = 0, place = 0;
  /// The graph's count of loops when the host last had its values.
  std::uint64_t current_at = 0;
  /// The graph's last pass that has listed it.
  std::uint32_t pass = 0;
  /// The host may have written it since it was packed.
  bool is_changed = false;
  /// The simulator's guard on the host's elements.
  std::unique_ptr<os::page_guard> guard;
};

}  // namespace par::detail
