#include "os/os.hpp"
#include "os/trial.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

namespace par::detail::os {
namespace {

/// Memory that the copy shares with the original.
trial_result* verdict = nullptr;

[[noreturn]] void hand_in(trial_result result) {
  *verdict = result;
  // Even _exit would let a sanitizer or a tool write its closing report.
  for (;;) raise(SIGKILL);
}

/// A fork shares these mappings with the original process, so the copy makes them read-only and copies each page that
/// it writes.
std::vector<address_span>* shared_mappings = nullptr;

void protect_shared_mappings() {
  shared_mappings = new std::vector<address_span>;
  std::ifstream maps("/proc/self/maps");
  char dash = 0;
  std::string rights;
  for (address_span each{}; maps >> std::hex >> each.begin >> dash >> each.end >> rights; maps.ignore(8192, '\n')) {
    if (rights == "rw-s" && each.begin != reinterpret_cast<std::uintptr_t>(verdict)) shared_mappings->push_back(each);
  }
  for (const auto [begin, end] : *shared_mappings) mprotect(reinterpret_cast<void*>(begin), end - begin, PROT_READ);
}

/// False unless the fault was a write to a shared mapping.
bool copy_on_write(std::uintptr_t address) {
  const auto holds_it = [&](const address_span& each) { return each.begin <= address && address < each.end; };
  if (std::ranges::none_of(*shared_mappings, holds_it)) return false;
  const std::size_t bytes = page_bytes();
  void* const page = reinterpret_cast<void*>(address / bytes * bytes);
  void* const copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) hand_in({trial_result::kind::lost});
  std::memcpy(copy, page, bytes);
  if (mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, page) == MAP_FAILED)
    hand_in({trial_result::kind::lost});
  return true;
}

void isolate(unsigned most_seconds) {
  protect_shared_mappings();
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    if (signal == SIGSEGV && copy_on_write(reinterpret_cast<std::uintptr_t>(info->si_addr))) return;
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
