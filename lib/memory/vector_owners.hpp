// How the elements of a par::vector pass from one owner to another: an allocation, a nested vector or a graph.
#pragma once

#include <par/detail/memory/vector_storage.hpp>

#include <span>

namespace par::detail {

class allocation;

/// For an inner vector that has an owner, and is about to be packed with its holder. Makes its values current on the
/// host, and ends that owner too if the loop may write them. Throws if it has a view, or is among the launch's
/// `others`.
void take_for_packing(const vector_words& inner, bool loop_writes, std::span<allocation* const> others);

/// Whether a nested vector belongs in a graph of objects. Only its first elements are looked at.
bool holds_pointers(const vector_words& nested);

}  // namespace par::detail
