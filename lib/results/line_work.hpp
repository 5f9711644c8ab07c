// The work of a reduction along an axis. A line is the positions that give one result.
#pragma once

#include "gpu/planned_work.hpp"

#include <par/detail/results/lines.hpp>

#include <functional>

namespace par::detail {

class node_builder;

struct line_tuning {
  int kernel = plain_rows;
  /// The threads that share a line.
  unsigned lanes = 1;
  /// The items of each in one chunk of the line. With 0, the line is one chunk.
  unsigned items_each = 0;
};

class line_work final : public gpu::planned_work<line_tuning> {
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
  struct strip_part {
    index_t outer, column, width, first, count;
  };

  /// Gives the nodes of a part, one for each of its lines.
  using node_source = std::function<const std::byte*(const node_builder&, const strip_part&)>;

  node_source row_by_row(index_t length, value_source source) const;
  /// Empty if the body cannot be run so.
  node_source four_rows_at_once(const void* closure, const value_source& body) const;
  strip_part part_at(index_t number, index_t chunk) const;
  index_t outer() const;
  /// The place in the output of this piece's first result.
  index_t first_result() const { return begin > 0 ? begin / length_ : 0; }
  index_t widest() const;
  index_t strips() const;
  /// Stores the results of some strips of lines that have `length` values.
  void finish_strips(const void* closure, index_t first, index_t last, index_t length, const node_source& nodes) const;

  // In line_plans.cpp
  std::optional<line_tuning> only_plan(gpu::attempt& launch) const override;
  std::vector<line_tuning> candidates(gpu::attempt& launch) const override;
  unsigned variant(gpu::attempt& launch) const override;
  void follow(const line_tuning& chosen, gpu::attempt& launch) const override;
  std::string name_of(const line_tuning& chosen, gpu::device& on) const override;
  bool has_aligned_rows() const;

  const line_code* code_;
  int axis_;
  /// The space as three axes: outer(), the lines' length, and the distance between a line's positions.
  index_t length_ = 1, inner_ = 1;
};

}  // namespace par::detail
