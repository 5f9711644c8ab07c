// The lists of live borrows and mapped files. They make the same bytes one allocation, however those are reached.
#pragma once

#include "device/backend.hpp"
#include "memory/allocation.hpp"

namespace par::detail {

/// A counted reference to the first byte.
reference borrow_from_host(borrowed_memory wanted);
void forget_borrow(const allocation& ended) noexcept;
void forget_file(const allocation& ended) noexcept;

/// Remembers who has sent borrowed memory to a device, so that their next synchronize() can hand it back to its owner.
/// The allocation is locked for both.
void note_borrow_user(allocation& borrowed, const borrow_users& user);
void forget_borrow_users(allocation& borrowed) noexcept;

}  // namespace par::detail
