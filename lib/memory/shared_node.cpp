// What par::shared_ptr calls.
#include "base/assertion.hpp"
#include "memory/object_graph.hpp"
#include "memory/watchers.hpp"

#include <utility>

namespace par::detail {
namespace {

bool is_in_body() { return mode.in_host_body || is_simulating(); }

}  // namespace

void own_node(pointer_words& fresh, bool has_count) noexcept {
  if (mode.collecting != nullptr && !has_count) {
    if (fresh.object != nullptr && fresh.node != nullptr) mode.collecting->add(fresh);
    return;
  }
  // The tag says that it is writable if a body has made it.
  constexpr std::uint64_t of_body = member_tag::type_bits<void*>(member_kind::pointer, 1),
                          of_host = member_tag::type_bits<void* const>(member_kind::pointer, 1);
  fresh.tag = member_tag::at(&fresh.tag, is_in_body() ? of_body : of_host);
  if (fresh.node != nullptr && !has_count) fresh.node->strong.fetch_add(1, std::memory_order_relaxed);
}

void assign_pointer(pointer_words& owner, void* object, shared_node* node) {
  if (owner.object == object && owner.node == node) return;
  if (is_in_body() && !member_tag(owner.tag).is_writable()) {
    throw body_fault(
        "par: a body changes a par::shared_ptr that is not its own local variable, which a GPU cannot do. Store an "
        "index in its place");
  }
  if (node != nullptr) node->strong.fetch_add(1, std::memory_order_relaxed);
  owner.object = object;
  if (shared_node* const former = std::exchange(owner.node, node)) release_node(*former);
}

void release_node(shared_node& node) noexcept {
  if (node.strong.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (node.graphs.load(std::memory_order_acquire) > 0) leave_graphs(node);
  node.type->destroy(node);
  release_weak(node);
}

void release_weak(shared_node& node) noexcept {
  if (node.weak.fetch_sub(1, std::memory_order_acq_rel) == 1) node.type->free(node);
}

bool try_retain(shared_node& node) noexcept {
  std::uint32_t count = node.strong.load(std::memory_order_relaxed);
  while (count > 0 && !node.strong.compare_exchange_weak(count, count + 1, std::memory_order_acq_rel)) {
  }
  return count > 0;
}

void check_make_shared() {
  if (is_in_body())
    throw body_fault("par: a body makes a shared object, which a GPU cannot do. Make it before the loop");
}

void refuse_null_pointer() { fail("par: " PAR_DETAIL_NULL_POINTER); }

}  // namespace par::detail
