#include "os/trial.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace par::detail::os {
namespace {

/// Memory that the copy shares with the original.
trial_result* verdict = nullptr;

[[noreturn]] void hand_in(trial_result result) {
  *verdict = result;
  // Even _exit would let a sanitizer or a tool write its closing report.
  for (;;) raise(SIGKILL);
}

void isolate(unsigned most_seconds) {
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    const bool is_fault = signal == SIGSEGV || signal == SIGBUS;
    hand_in(is_fault ? trial_result{trial_result::kind::faulted, reinterpret_cast<std::uintptr_t>(info->si_addr)}
                     : trial_result{trial_result::kind::lost});
  };
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGSEGV, SIGBUS, SIGALRM, SIGABRT, SIGFPE, SIGILL, SIGTRAP}) {
    sigaction(signal, &action, nullptr);
    sigaddset(&handled, signal);
  }
  sigprocmask(SIG_UNBLOCK, &handled, nullptr);
  alarm(most_seconds);
}

}  // namespace

trial_result begin_trial(unsigned most_seconds) noexcept {
  void* const page = mmap(nullptr, sizeof(trial_result), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return {trial_result::kind::impossible};
  auto* const answer = static_cast<trial_result*>(page);
  *answer = {trial_result::kind::lost};
  const pid_t copy = fork();
  if (copy == 0) {
    verdict = answer;
    isolate(most_seconds);
    return {trial_result::kind::running};
  }
  while (copy > 0 && waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
  }
  const trial_result result = copy > 0 ? *answer : trial_result{trial_result::kind::impossible};
  munmap(page, sizeof(trial_result));
  return result;
}

void end_trial(std::uint64_t value) noexcept { hand_in({trial_result::kind::ended, value}); }

std::uintptr_t forbid_addresses(std::uint64_t count) noexcept {
  void* const start = mmap(nullptr, count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED ? reinterpret_cast<std::uintptr_t>(start) : 0;
}

}  // namespace par::detail::os
