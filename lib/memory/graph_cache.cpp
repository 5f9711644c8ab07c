// The graphs that devices hold now, and how the host's uses of their parts reach them.
#include "base/process.hpp"
#include "device/thread_state.hpp"
#include "memory/object_graph.hpp"

#include <algorithm>
#include <memory>
#include <new>

namespace par::detail {
namespace {

/// The one that was used longest ago makes way for another.
constexpr std::size_t most_graphs = 64;

struct cached_graph {
  std::unique_ptr<object_graph> graph;
  /// Of the last launch.
  std::uint32_t thread = 0;
  std::uint64_t time = 0;
  std::vector<const void*> roots;
};

/// A graph's number is its position plus 1.
std::vector<cached_graph>& cached_graphs() { return immortal<std::vector<cached_graph>>(); }

void lock_graphs() { graph_lock().lock(); }
void unlock_graphs() { graph_lock().unlock(); }
void renew_graph_lock() { new (&graph_lock()) std::recursive_mutex; }
[[maybe_unused]] const bool graphs_watch_fork = watch_fork(lock_graphs, unlock_graphs, renew_graph_lock);

/// A launch is using it, so it stays whatever ends meanwhile.
constinit const object_graph* updating = nullptr;

void drop_if_shrunk(const object_graph& graph) {
  if (&graph == updating || !graph.has_shrunk()) return;
  std::ranges::find(cached_graphs(), &graph, [](const cached_graph& each) { return each.graph.get(); })->graph.reset();
}

template <class Visit>
void for_each_graph_of(const shared_node& node, const Visit& visit) {
  const std::scoped_lock lock(graph_lock());
  if (node.home != 0 && node.graphs == 1) return visit(*cached_graphs()[node.home - 1].graph);
  for (const cached_graph& each : cached_graphs()) {
    if (each.graph && each.graph->holds(node)) visit(*each.graph);
  }
}

bool holds_part_of(const object_graph& graph, const graph_root& root) {
  if (root.vector.size == 0) return root.pointer.node != nullptr && graph.holds(*root.pointer.node);
  const control* const owner = root.vector.owner();
  if (owner != nullptr) return !owner->counted && static_cast<const graph_vector*>(owner)->graph == &graph;
  // A vector that has changed size has no owner, but mostly the same pointers.
  constexpr std::size_t sample_bytes = 1024;
  bool has_one = false;
  for_each_member(root.vector.data, std::min(bytes_of(root.vector), sample_bytes), [&](const tagged_member& each) {
    has_one = has_one || (each.is_pointer() && holds_part_of(graph, {each.pointer()}));
  });
  return has_one;
}

const void* name_of(const graph_root& root) {
  return root.vector.size > 0 ? static_cast<const void*>(root.vector.data) : root.pointer.node;
}

/// The largest graph that has some of the launch's objects. That of another thread must have had just these roots, or
/// the two could take turns to drop each other's parts.
cached_graph* find_graph(const graph_request& launch) {
  cached_graph* best = nullptr;
  for (cached_graph& each : cached_graphs()) {
    const object_graph* const graph = each.graph.get();
    if (graph == nullptr || &graph->device != &launch.on.device() || graph->module != launch.module) continue;
    if (each.thread != this_thread().id && !std::ranges::equal(each.roots, launch.roots, {}, {}, name_of)) continue;
    if (std::ranges::none_of(launch.roots, [&](const graph_root& root) { return holds_part_of(*graph, root); }))
      continue;
    if (best == nullptr || graph->parts() > best->graph->parts()) best = &each;
  }
  return best;
}

cached_graph& add_graph(const backend& device, const void* module) {
  std::vector<cached_graph>& all = cached_graphs();
  auto place = std::ranges::find(all, nullptr, [](const cached_graph& each) { return each.graph.get(); });
  if (place == all.end())
    place = all.size() < most_graphs ? all.emplace(place) : std::ranges::min_element(all, {}, &cached_graph::time);
  place->graph.reset();
  place->graph = std::make_unique<object_graph>(device, module, place - all.begin() + 1);
  return *place;
}

object_graph& update_graph(cached_graph& cached, const graph_request& launch) try {
  const value_scope<const object_graph*> in_use(updating, cached.graph.get());
  cached.graph->update(launch);
  cached.thread = this_thread().id;
  cached.time = next_use_time();
  cached.roots.resize(launch.roots.size());
  std::ranges::transform(launch.roots, cached.roots.begin(), name_of);
  return *cached.graph;
} catch (...) {
  cached.graph.reset();
  throw;
}

}  // namespace

std::recursive_mutex& graph_lock() {
  struct holder {
    std::recursive_mutex mutex;
  };
  return immortal<holder>().mutex;
}

object_graph& graph_for(const graph_request& launch) {
  if (cached_graph* const known = find_graph(launch)) {
    try {
      return update_graph(*known, launch);
    } catch (const kernel_error&) {
      throw;
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): the fault may lie in a part that these roots do not reach
    }
  }
  return update_graph(add_graph(launch.on.device(), launch.module), launch);
}

void note_touch(shared_node& node) noexcept {
  const std::scoped_lock lock(graph_lock());
  for_each_graph_of(node, [&](object_graph& graph) { graph.note_touch(node); });
  node.is_watched.store(false, std::memory_order_relaxed);
}

void leave_graphs(shared_node& node) noexcept {
  for_each_graph_of(node, [&](object_graph& graph) { graph.forget(node), drop_if_shrunk(graph); });
}

std::byte* graph_vector::reach(const access& wanted) {
  if (mode.guard != nullptr)
    require_host_access("host access to a par::vector in a graph of objects", hold_it_by_value);
  const std::scoped_lock lock(graph_lock());
  if (graph != nullptr) graph->open(*this, wanted.writable);
  return elements.data;
}

void graph_vector::leave(leaving why) {
  const std::scoped_lock lock(graph_lock());
  object_graph* const holder = graph;
  if (holder == nullptr) return;
  if (why == leaving::with_values) holder->bring_home(*this);
  holder->forget(*this, why == leaving::for_good);
  if (why == leaving::for_good) drop_if_shrunk(*holder);
}

}  // namespace par::detail
