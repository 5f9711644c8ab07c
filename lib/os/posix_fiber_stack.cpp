#include "os/fiber.hpp"
#include "os/fiber_stack.hpp"

#include <sys/mman.h>

#include <atomic>

namespace par::detail::os {
namespace {

/// A multiple of any page size.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;
/// Each guard splits a mapping, and a process can have only so many.
constexpr int most_guarded_stacks = 8192;
constinit std::atomic<int> live_stacks{0};

}  // namespace

fiber_stack::fiber_stack() {
  void* const start = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_NOHUGEPAGE
  madvise(start, guard_bytes + stack_bytes, MADV_NOHUGEPAGE);
#endif
  const int number = live_stacks++;
  if (number < most_guarded_stacks) mprotect(start, guard_bytes, PROT_NONE);
  bottom_ = static_cast<std::byte*>(start) + guard_bytes;
  // Tops at different offsets fall in different sets of the cache.
  bytes_ = stack_bytes - static_cast<std::size_t>(number % 128) * 448;
}

fiber_stack::~fiber_stack() {
  munmap(bottom_ - guard_bytes, guard_bytes + stack_bytes);
  --live_stacks;
}

}  // namespace par::detail::os
