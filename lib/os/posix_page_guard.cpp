#include "os/page_guard.hpp"

#include <sys/mman.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace par::detail::os {
namespace {

/// A signal handler can take no lock, so this is a plain table.
constinit std::array<std::atomic<const page_guard*>, 8192> guards{};
constinit std::atomic<std::size_t> next_guard{0};

/// Some systems report a protected page as a bus error.
constexpr std::array fault_signals{SIGSEGV, SIGBUS};
std::array<struct sigaction, fault_signals.size()> earlier_handlers;

void on_fault(int signal, siginfo_t* info, void* context) {
  for (const auto& entry : guards) {
    const page_guard* const guard = entry.load();
    const std::string* const message = guard != nullptr ? guard->message_for(info->si_addr) : nullptr;
    if (message == nullptr) continue;
    // The fault is in the program's own code, so the streams are in order.
    std::fflush(stdout);
    std::fputs(message->c_str(), stderr);
    std::_Exit(EXIT_FAILURE);
  }
  const struct sigaction& earlier = earlier_handlers[signal == fault_signals[0] ? 0 : 1];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, info, context);
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) return earlier.sa_handler(signal);
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

bool handle_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  return sigaction(fault_signals[0], &action, earlier_handlers.data()) == 0 &&
         sigaction(fault_signals[1], &action, &earlier_handlers[1]) == 0;
}

}  // namespace

page_guard::page_guard(void* start, std::size_t bytes, page_access allowed, std::string message)
    : start_(start), bytes_(bytes), message_(std::move(message)) {
  static const bool handled = handle_faults();
  for (std::size_t tries = 0; handled && tries < guards.size(); ++tries) {
    auto& entry = guards[next_guard++ % guards.size()];
    const page_guard* vacant = nullptr;
    if (!entry.compare_exchange_strong(vacant, this)) continue;
    entry_ = &entry;
    mprotect(start, bytes, allowed == page_access::read ? PROT_READ : PROT_NONE);
    return;
  }
}

page_guard::~page_guard() {
  if (entry_ == nullptr) return;
  mprotect(start_, bytes_, PROT_READ | PROT_WRITE);
  entry_->store(nullptr);
}

const std::string* page_guard::message_for(const void* address) const {
  const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start_);
  return offset < bytes_ ? &message_ : nullptr;
}

}  // namespace par::detail::os
