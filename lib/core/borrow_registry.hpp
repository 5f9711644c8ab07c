// Finds memory that is already borrowed, so that one vector is one array however it is reached.
#pragma once

namespace par::detail {

class allocation;

void forget_borrow(const allocation& ended) noexcept;

}  // namespace par::detail
