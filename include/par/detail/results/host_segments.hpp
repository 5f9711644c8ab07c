// Segments on the CPU and the simulator.
#pragma once

#include <par/config.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/results/segment_tree.hpp>

namespace par::detail {

template <class Closure>
struct host_segments {
  using tree_type = segment_tree<Closure>;
  using node = typename tree_type::node;
  using T = typename Closure::value_type;
  using counter = typename tree_type::counter;

  static tree_type tree_of(const void* closure) { return tree_type(*static_cast<const Closure*>(closure)); }

  static void check(const void* closure, index_t begin, index_t end, index_t& failed) {
    const tree_type tree = tree_of(closure);
    for (auto segment = static_cast<int>(begin); segment < end; ++segment) {
      if (tree.check(segment)) continue;
      failed = segment;
      tree.refuse(segment);
    }
  }

  static item_range items(const void* closure) { return tree_of(closure).items(); }

  PAR_DETAIL_FLATTEN static void run_runs(const void* closure, index_t first, index_t count, index_t& failed,
                                          void* to) {
    with_bound_copy<Closure>(closure, [&](const Closure& body) {
      const tree_type tree(body);
      index_t running = -1;
      try {
        *static_cast<node*>(to) = node_of(tree, first, count, [&](int segment, index_t item) {
          return tree.value_at(segment, static_cast<counter>(running = item));
        });
      } catch (...) {
        failed = running;
        throw;
      }
    });
  }

  static void finish(const void* closure, const void* nodes, index_t count) {
    const tree_type tree = tree_of(closure);
    typename tree_stack<node, 64>::room room;
    tree_stack<node, 64> stack(room, tree.none());
    for (index_t k = 0; k < count; ++k) stack.push(tree, static_cast<const node*>(nodes)[k]);
    tree.finish(stack.finish(tree));
  }

  static void run_item(const void* closure, index_t item, void* value) {
    const tree_type tree = tree_of(closure);
    *static_cast<T*>(value) = tree.value_at(tree.bisect(item, 0, tree.count() - 1), static_cast<counter>(item));
  }

  static void finish_values(const void* closure, const void* values) {
    const tree_type tree = tree_of(closure);
    const item_range all = tree.items();
    tree.finish(node_of(tree, 0, all.runs(), [&](int /*segment*/, index_t item) {
      return static_cast<const T*>(values)[item - all.begin];
    }));
  }

 private:
  template <class Value>
  PAR_DETAIL_PASSES_ON static node node_of(const tree_type& tree, index_t first, index_t count, const Value& value) {
    const item_range all = tree.items();
    index_t run = all.origin() / segment_run + first;
    auto at = tree.cursor_at(tree.bisect(run * segment_run, 0, tree.count() - 1));
    typename tree_stack<node, 64>::room room;
    tree_stack<node, 64> stack(room, tree.none());
    for (const index_t end = run + count; run < end; ++run) {
      const index_t start = run * segment_run;
      if (start < all.begin || at.end - start < segment_run) {
        stack.push(tree, tree.part_of_run(at, run, all, value));
        continue;
      }
      cell<T> values[segment_run];
      for (int k = 0; k < segment_run; ++k) values[k].value = value(at.segment, start + k);
      keep_rounded(values, 0);
      T total = values[0].value;
      for (int k = 1; k < segment_run; ++k) total = tree.body().combine(total, values[k].value);
      stack.push(tree, {total, total, at.segment, at.segment});
    }
    return stack.finish(tree);
  }
};

}  // namespace par::detail
