// The control blocks of shared objects, and what the library is told about their types.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/shared_node.hpp>

#include <memory>
#include <type_traits>
#include <utility>

namespace par::detail {

/// For make_shared: the object lies in the node.
template <class T>
struct node_with_object : shared_node {
  using object_type = T;

  template <class... Arguments>
  explicit node_with_object(Arguments&&... arguments) : value(std::forward<Arguments>(arguments)...) {}
  ~node_with_object() {}  // NOLINT(modernize-use-equals-default): the object has ended before

  static void destroy(shared_node& node) noexcept {
    std::destroy_at(std::addressof(static_cast<node_with_object&>(node).value));
  }

  union {
    T value;
  };
};

/// For an object that came from `new`.
template <class T>
struct node_beside_object : shared_node {
  using object_type = T;

  static void destroy(shared_node& node) noexcept { std::default_delete<T>()(reinterpret_cast<T*>(node.object)); }
};

template <class Named>
const char* name_with_type() {
  return __PRETTY_FUNCTION__;
}

template <class Node>
void free_node(shared_node& node) noexcept {
  delete static_cast<Node*>(&node);
}

template <class Node, class T = typename Node::object_type>
PAR_DETAIL_PER_MODULE inline constinit class_info class_of{
    sizeof(T),         alignof(T),    std::is_polymorphic_v<T>, std::is_move_constructible_v<T>,
    name_with_type<T>, Node::destroy, free_node<Node>};

}  // namespace par::detail
