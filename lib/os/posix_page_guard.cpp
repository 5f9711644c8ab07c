#include "os/page_guard.hpp"

#include <sys/mman.h>

#include <array>
#include <csignal>

namespace par::detail::os {
namespace {

/// Some systems report a protected page as a bus error.
constexpr std::array fault_signals{SIGSEGV, SIGBUS};
std::array<struct sigaction, fault_signals.size()> earlier_handlers;

void on_fault(int signal, siginfo_t* info, void* context) {
  end_if_guarded(info->si_addr);
  const struct sigaction& earlier = earlier_handlers[signal == fault_signals[0] ? 0 : 1];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, info, context);
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) return earlier.sa_handler(signal);
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

}  // namespace

bool handle_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  return sigaction(fault_signals[0], &action, earlier_handlers.data()) == 0 &&
         sigaction(fault_signals[1], &action, &earlier_handlers[1]) == 0;
}

void protect(void* start, std::size_t bytes, page_access allowed) {
  mprotect(start, bytes,
           allowed == page_access::none   ? PROT_NONE
           : allowed == page_access::read ? PROT_READ
                                          : PROT_READ | PROT_WRITE);
}

}  // namespace par::detail::os
