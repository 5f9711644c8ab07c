// The work of a reduction along an axis, or of a whole space, that stores its results.
#pragma once

#include "gpu/planned_work.hpp"

#include <par/detail/results/lines.hpp>

#include <functional>

namespace par::detail {

class node_builder;

class line_work final : public gpu::planned_work {
 public:
  line_work(const task& body, const line_code& code, const index_space& indices, int axis);

  std::unique_ptr<work> clone() const override { return std::make_unique<line_work>(*this); }
  bool check(const signature& body, backend& on) const override;
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  /// Writes the values of `count` positions from `first`.
  using value_source = std::function<index_t(index_t first, index_t count, void* to)>;
  /// Some adjacent lines, and a part of their length.
  struct piece {
    index_t outer, column, width, first, count;
  };

  /// Gives the nodes of a piece, one for each of its lines.
  using node_source = std::function<const std::byte*(const node_builder&, const piece&)>;

  node_source row_by_row(index_t length, value_source source) const;
  /// Empty if the body cannot be run so.
  node_source four_rows_at_once(const void* closure, const value_source& body) const;
  piece piece_at(index_t number, index_t chunk) const;
  index_t widest() const;
  index_t strips() const;
  /// Stores the results of some strips of lines that have `length` values.
  void finish_strips(const void* closure, index_t begin, index_t end, index_t length, const node_source& nodes) const;

  // In line_plans.cpp. A plan's `width` is the lanes of a line, and `per_thread` their items in a chunk, or 0 for all.
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override;
  std::optional<gpu::plan> only_plan(gpu::attempt& launch) const override;
  std::vector<gpu::plan> candidates(gpu::attempt& launch) const override;
  unsigned variant(gpu::attempt& launch) const override;
  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override;
  std::string name_of(const gpu::plan& chosen, gpu::device& on) const override;
  bool has_aligned_rows() const;

  const line_code* code_;
  int axis_;
  /// The space as three axes.
  index_t outer_ = 1, length_ = 1, inner_ = 1;
};

}  // namespace par::detail
