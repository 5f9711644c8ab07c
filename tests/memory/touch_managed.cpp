// Takes managed memory behind the arrays' back, to show that a profile does stop an access that its system forbids.
#include <iostream>
#include <par/par.hpp>

#include "device/thread_state.hpp"

int main() try {
  using par::detail::region;
  par::detail::device_queue& queue = *par::detail::this_thread().current_queue().with_memory();
  std::byte* const block = queue.allocate(1, region::unified);
  const auto launch = [unrelated = par::array<int>(1)] { unrelated.fill(1); };
  const auto touch = [block](const char* when) {
    *static_cast<volatile std::byte*>(block) = std::byte{1};
    std::cout << "touched " << when << '\n';
  };
  launch();
  par::synchronize();
  touch("after a wait");
  launch();
  touch("during a kernel");
  queue.free(block, 1, region::unified);
} catch (const par::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
