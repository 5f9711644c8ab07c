// Segments on the CPU and the simulator.
#pragma once

#include <par/config.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/results/segment_tree.hpp>

#include <algorithm>
#include <utility>

namespace par::detail {

template <class Closure>
struct host_segments {
  using tree_type = segment_tree<Closure>;
  using node = typename tree_type::node;
  using T = typename Closure::value_type;
  using counter = typename tree_type::counter;

  static tree_type tree_of(const void* closure, const range& segments) {
    return {*static_cast<const Closure*>(closure), segments.first(), segments.first() + segments.size()};
  }

  static void check(const void* closure, const range& segments, index_t begin, index_t end, index_t& failed) {
    const tree_type tree = tree_of(closure, segments);
    for (index_t position = begin; position < end; ++position) {
      const int segment = tree.first() + static_cast<int>(position);
      if (tree.check(segment)) continue;
      failed = position;
      tree.refuse(segment);
    }
  }

  static item_range items(const void* closure, const range& segments) { return tree_of(closure, segments).items(); }

  PAR_DETAIL_FLATTEN static void run_runs(const void* closure, const range& segments, index_t first, index_t count,
                                          index_t& failed, void* to) {
    with_bound_copy<Closure>(closure, [&](const Closure& body) {
      // The tree's address escapes, so it must not refer to the copy, which could then not stay in registers.
      const tree_type tree = tree_of(closure, segments);
      index_t running = -1;
      try {
        *static_cast<node*>(to) = node_of(tree, first, count, [&](int segment, counter item) {
          running = item;
          return body.value_at(static_cast<index_type_of<Closure, 2, 0>>(segment),
                               static_cast<typename tree_type::item_type>(item));
        });
      } catch (...) {
        failed = running;
        throw;
      }
    });
  }

  static void finish(const void* closure, const range& segments, const void* nodes, index_t count) {
    const tree_type tree = tree_of(closure, segments);
    typename tree_stack<node, 64>::room room;
    tree_stack<node, 64> stack(room, tree.none());
    for (index_t k = 0; k < count; ++k) stack.push(tree, static_cast<const node*>(nodes)[k]);
    tree.finish(stack.finish(tree));
  }

  static void run_item(const void* closure, const range& segments, index_t item, index_t& segment, void* value) {
    const tree_type tree = tree_of(closure, segments);
    segment = tree.segment_of(item);
    *static_cast<T*>(value) = tree.value_at(static_cast<int>(segment), static_cast<counter>(item));
  }

  static void finish_values(const void* closure, const range& segments, const void* values) {
    const tree_type tree = tree_of(closure, segments);
    const item_range all = tree.items();
    tree.finish(node_of(tree, 0, all.runs(), [&](int /*segment*/, index_t item) {
      return static_cast<const T*>(values)[item - all.begin];
    }));
  }

 private:
  /// The runs whose values are kept at once.
  static constexpr index_t batch = sizeof(T) <= 16 ? 512 : 32;
  static constexpr int fan = 8;

  /// Keeps a loop from vectorising. Each lane would have a run of its own, and the shuffles would cost more than they
  /// save.
  PAR_DETAIL_INLINE static void keep_scalar() {
#if defined(__GNUC__)
    asm volatile("");
#endif
  }

  /// `first` is a multiple of a power of two that is `count` at least.
  template <class Value>
  PAR_DETAIL_PASSES_ON static node node_of(const tree_type& tree, index_t first, index_t count, const Value& value) {
    const item_range all = tree.items();
    const index_t origin = all.origin + first * segment_run, end = (std::min)(origin + count * segment_run, all.end);
    auto at = tree.cursor_at(tree.segment_of(origin));
    typename tree_stack<node, 64>::room room;
    tree_stack<node, 64> stack(room, tree.none());
    for (index_t start = origin; start < end; start += batch * segment_run) {
      const index_t stop = (std::min)(start + batch * segment_run, end);
      node made = tree.none();
      for (index_t item = (std::max)(start, all.begin); item < stop; item = at.end) {
        tree.advance(at, item);
        const T total = total_of(tree.body(), start, item, (std::min)(at.end, stop),
                                 [&](counter k) { return value(at.segment, k); });
        const node own{total, total, at.segment, at.segment};
        made = made.first < 0 ? own : tree.combine(made, own);
      }
      stack.push(tree, made);
    }
    return stack.finish(tree);
  }

  template <class Value>
  PAR_DETAIL_PASSES_ON static T from_left(const Closure& body, index_t first, index_t count, const Value& value) {
    T total = value(static_cast<counter>(first));
    keep_rounded(total, 0);
    for (index_t k = 1; k < count; ++k) {
      T next = value(static_cast<counter>(first + k));
      keep_rounded(next, 0);
      total = body.combine(total, next);
    }
    return total;
  }

  template <class Value, int... Later>
  PAR_DETAIL_PASSES_ON static T whole_run(const Closure& body, counter first, const Value& value,
                                          std::integer_sequence<int, Later...> /*unrolled*/) {
    T total = from_left(body, first, 1, value);
    ((total = body.combine(total, from_left(body, first + 1 + Later, 1, value))), ...);
    return total;
  }

  /// The tree of one segment's items in the batch at `start`.
  template <class Value>
  PAR_DETAIL_PASSES_ON static T total_of(const Closure& body, index_t start, index_t begin, index_t end,
                                         const Value& value) {
    if constexpr (!tree_type::has_result) return from_left(body, begin, end - begin, value);
    const auto low = static_cast<std::size_t>(begin - start) / segment_run;
    const auto high = static_cast<std::size_t>(end - 1 - start) / segment_run;
    const auto first_of = [&](std::size_t run) { return start + static_cast<index_t>(run) * segment_run; };
    const T head = from_left(body, begin, (std::min)(end, first_of(low + 1)) - begin, value);
    if (low == high) return head;
    cell<T> room[batch + 2 * fan], *const runs = room + fan;
    runs[low].value = head;
    for (std::size_t run = low + 1; run < high; ++run) {
      keep_scalar();
      runs[run].value = whole_run(body, static_cast<counter>(first_of(run)), value,
                                  std::make_integer_sequence<int, segment_run - 1>{});
    }
    runs[high].value = from_left(body, first_of(high), end - first_of(high), value);
    return high == low + 1 ? body.combine(head, runs[high].value) : root_of(body, runs, low, high);
  }

  /// Neutral values fill the nodes at both ends, where there are any. That spares branches that cannot be predicted.
  PAR_DETAIL_PASSES_ON static T root_of(const Closure& body, cell<T>* nodes, std::size_t low, std::size_t high) {
    using rules = typename decltype(body.operation)::rules;
    const auto pair = [&](std::size_t left) { return body.combine(nodes[left].value, nodes[left + 1].value); };
    if constexpr (rules::commutes) {
      for (; low < high; low /= fan, high /= fan) {
        for (int k = 1; k < fan; ++k)
          (nodes + low - k)->value = nodes[high + k].value = rules::neutral(body.operation.identity);
        for (std::size_t first = low / fan * fan; first <= high; first += fan) {
          keep_scalar();
          nodes[first / fan].value =
              body.combine(body.combine(pair(first), pair(first + 2)), body.combine(pair(first + 4), pair(first + 6)));
        }
      }
    } else {
      for (; low < high; low /= 2, high /= 2) {
        for (std::size_t left = low / 2 * 2; left <= high; left += 2) {
          nodes[left / 2].value = left < low ? nodes[low].value : left == high ? nodes[high].value : pair(left);
        }
      }
    }
    return nodes[low].value;
  }
};

}  // namespace par::detail
