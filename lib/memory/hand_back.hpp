// Remembers who has sent borrowed memory to a device, so that their next synchronize() can hand it back to its owner.
#pragma once

#include "device/backend.hpp"

namespace par::detail {

class allocation;

// The allocation is locked for both.
void note_borrow_user(allocation& borrowed, const borrow_users& user);
void forget_borrow_users(allocation& borrowed) noexcept;

}  // namespace par::detail
