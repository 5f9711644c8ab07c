// Finds memory that is already borrowed, so that one vector is one array however it is reached.
#pragma once

#include "memory/host_block.hpp"

#include <par/detail/memory/storage.hpp>

namespace par::detail {

class allocation;

/// A counted reference to the first byte.
reference borrow_from_host(borrowed_memory wanted);
void forget_borrow(const allocation& ended) noexcept;

}  // namespace par::detail
