// Mapped files. Views of the same bytes of one file are one allocation, as borrows of the same memory are.
#pragma once

namespace par::detail {

class allocation;

void forget_file(const allocation& ended) noexcept;

}  // namespace par::detail
