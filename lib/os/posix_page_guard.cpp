#include "os/page_guard.hpp"

#include <sys/mman.h>

#include <array>
#include <csignal>
#include <utility>

namespace par::detail::os {
namespace {

/// Some systems report a protected page as a bus error.
constexpr std::array fault_signals{SIGSEGV, SIGBUS};
std::array<struct sigaction, fault_signals.size()> earlier_handlers;

void on_fault(int signal, siginfo_t* info, void* context) {
  if (handle_guarded(info->si_addr)) return;
  // A handler that came after this one, and so is before it again, may pass the fault back.
  static constinit thread_local const siginfo_t* passing_on = nullptr;
  const struct sigaction& earlier = earlier_handlers[signal == fault_signals[0] ? 0 : 1];
  if (std::exchange(passing_on, info) != info && earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) {
    (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, info, context) : earlier.sa_handler(signal);
    passing_on = nullptr;
    return;
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

bool handle_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (std::size_t k = 0; k < fault_signals.size(); ++k) {
    struct sigaction replaced{};
    if (sigaction(fault_signals[k], &action, &replaced) != 0) return false;
    if (replaced.sa_sigaction != on_fault) earlier_handlers[k] = replaced;
  }
  return true;
}

void protect(void* start, std::size_t bytes, page_access allowed) {
  mprotect(start, bytes,
           allowed == page_access::none   ? PROT_NONE
           : allowed == page_access::read ? PROT_READ
                                          : PROT_READ | PROT_WRITE);
}

}  // namespace par::detail::os
