#include "os/cgroup.hpp"
#include "os/os.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <thread>

#ifdef __linux__
// Null unless the program is linked with OpenMP.
extern "C" __attribute__((weak)) int omp_get_num_places();
extern "C" __attribute__((weak)) int omp_get_place_num_procs(int place);
extern "C" __attribute__((weak)) void omp_get_place_proc_ids(int place, int* ids);
#endif

namespace par::detail::os {
namespace {

/// The text after the colon on the first line of `path` that starts with `key`.
std::string field_of(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const auto value = line.find_first_not_of(" \t", line.find(':') + 1);
    if (value != std::string::npos) return line.substr(value);
  }
  return {};
}

#ifdef __linux__
/// With OMP_PROC_BIND, OpenMP pins the main thread to one core before main starts. Its places hold the other cores.
void add_openmp_places(cpu_set_t& cores) {
  if (omp_get_num_places == nullptr || CPU_COUNT(&cores) >= static_cast<int>(std::thread::hardware_concurrency()))
    return;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    for (const int core : members) CPU_SET(core, &cores);
  }
}
#endif

constinit std::atomic<void (*)()> first_act{nullptr}, last_act{nullptr};

/// Runs first_act. exit destroys the calling thread's thread-local variables before it runs any handler.
struct main_thread_end {
  ~main_thread_end() {
    if (auto* const act = first_act.load()) act();
  }
};

__attribute__((constructor)) void watch_main_thread() {
#ifdef __linux__
  // Any thread may load a plugin, and that thread's end is not the program's.
  if (syscall(SYS_gettid) != getpid()) return;
#endif
  static thread_local const main_thread_end watcher;
}

__attribute__((destructor)) void run_last_act() {
  if (auto* const act = last_act.load()) act();
}

}  // namespace

std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void* map_zeroed(std::size_t bytes) noexcept {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return start;
}

void unmap(void* start, std::size_t bytes) noexcept { munmap(start, bytes); }

bool is_mapped(const void* address) noexcept {
  const auto page = reinterpret_cast<std::uintptr_t>(address) / page_bytes() * page_bytes();
  return msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) == 0;
}

std::vector<address_span> readable_memory() {
  std::vector<address_span> spans;
  std::ifstream maps("/proc/self/maps");
  char dash = 0, may_read = 0;
  for (address_span each{}; maps >> std::hex >> each.begin >> dash >> each.end >> may_read; maps.ignore(8192, '\n')) {
    if (may_read == 'r') spans.push_back(each);
  }
  return spans;
}

std::size_t memory_total() noexcept {
  static constinit std::atomic<std::size_t> total{0};
  if (total == 0) {
    total = std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes(), cgroup_memory().limit);
  }
  return total;
}

std::size_t memory_available() noexcept {
  const std::size_t kibibytes = std::strtoull(field_of("/proc/meminfo", "MemAvailable").c_str(), nullptr, 10);
  return std::min(kibibytes > 0 ? kibibytes * 1024 : memory_total(), cgroup_memory().left);
}

int usable_cores() noexcept {
  const auto allowed = std::ssize(allowed_cores());
  const long cores = allowed > 0 ? allowed : std::thread::hardware_concurrency();
  return static_cast<int>(std::clamp(cgroup_cores(), 1L, std::max(cores, 1L)));
}

std::size_t core_cache_bytes() noexcept {
#ifdef _SC_LEVEL2_CACHE_SIZE
  return static_cast<std::size_t>(std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L));
#else
  return 0;
#endif
}

std::vector<int> allowed_cores() {
  std::vector<int> cores;
#ifdef __linux__
  // The calling thread may have been pinned, and the main thread's affinity stands for the process's.
  cpu_set_t allowed, of_main;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {};
  if (sched_getaffinity(getpid(), sizeof of_main, &of_main) == 0) CPU_OR(&allowed, &allowed, &of_main);
  add_openmp_places(allowed);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
#endif
  return cores;
}

void stay_on([[maybe_unused]] const std::vector<int>& cores) noexcept {
#ifdef __linux__
  cpu_set_t wanted;
  CPU_ZERO(&wanted);
  for (const int core : cores) CPU_SET(core, &wanted);
  sched_setaffinity(0, sizeof wanted, &wanted);
#endif
}

std::uint64_t largest_file() noexcept {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur;
}

std::string processor_name() { return field_of("/proc/cpuinfo", "model name"); }

bool has_card_of(unsigned vendor) {
  constexpr unsigned display = 0x03, accelerator = 0x12;
  std::error_code no_bus;
  for (const auto& card : std::filesystem::directory_iterator("/sys/bus/pci/devices", no_bus)) {
    unsigned maker = 0, kind = 0;
    std::ifstream(card.path() / "vendor") >> std::hex >> maker;
    std::ifstream(card.path() / "class") >> std::hex >> kind;
    if (maker == vendor && (kind >> 16 == display || kind >> 16 == accelerator)) return true;
  }
  return false;
}

void* open_library(const std::string& name, std::string& why_not) {
  void* const library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) why_not = dlerror();
  return library;
}

bool is_library_loaded(const std::string& name) noexcept {
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

std::filesystem::path program_file() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

std::string library_path([[maybe_unused]] void* library) {
#ifdef __linux__
  const link_map* entry = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) == 0) return entry->l_name;
#endif
  return {};
}

void* find_symbol(void* library, const char* name) noexcept { return dlsym(library, name); }

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

void before_exit_handlers(void (*first)()) noexcept { first_act = first; }

void at_very_end(void (*last)()) noexcept { last_act = last; }

}  // namespace par::detail::os
