#include <par/intrinsics.hpp>

#include <chrono>
#include <thread>

// The system's own sleep takes tens of microseconds at the least.
void par::detail::pause_on_host(unsigned nanoseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(nanoseconds);
  while (std::chrono::steady_clock::now() < end) std::this_thread::yield();
}
