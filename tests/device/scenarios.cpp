// One program for each way that a process can start, fork and end. Its argument picks one.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <par/file.hpp>
#include <par/par.hpp>
#include <string>
#include <thread>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace scenarios {

struct row_times_column {
  PAR_FN void operator()(int y, int x, par::view<const float, 2> a, par::view<const float, 2> b,
                         par::view<float, 2> out) const {
    for (int k = 0; k < a.extent(1); ++k) out(y, x) += a(y, k) * b(k, x);
  }
};

struct look_up {
  float table[32];
  PAR_FN void operator()(int i, par::view<float> values) const { values[i] = table[static_cast<int>(values[i])]; }
};

struct add_to_first {
  PAR_FN void operator()(int /*i*/, par::view<float> total) const { par::atomic_add(total[0], 1); }
};

struct bump {
  PAR_FN void operator()(int i, par::view<int> values) const {
    PAR_ASSERT(values[i] >= 0, "negative");
    values[i] += 1;
  }
};

void bump_all(const par::array<int>& values) { par::for_each(values.size(), bump{}, values); }

int bumped() {
  const par::array<int> values(200000);
  bump_all(values);
  return values.get(199999);
}

/// Slow enough that every worker thread takes a part.
struct slow_one {
  PAR_FN int operator()(int i) const {
    par::rng random(1, i);
    float total = 0;
    for (int draw = 0; draw < 20000; ++draw) total += random.uniform<float>();
    return total > 0 ? 1 : 0;
  }
};

/// Index 0 fails while it holds a lock that par cannot unlock, once another thread waits for that lock.
void skipped_spin_lock() {
#if !PAR_DETAIL_GPU_COMPILER
  static std::atomic<bool> is_locked = true, is_wanted = false;
  par::for_each(2, [](int i) noexcept {
    if (i == 1) is_wanted = true;
    while (i == 0 ? !is_wanted : is_locked.load()) std::this_thread::yield();
    PAR_ASSERT(i != 0, "with the lock");
  });
#endif
}

/// Made before the library's own state, so it is destroyed after it.
struct late_user {
  par::array<int> values;
  ~late_user() {
    if (values.empty()) return;
    bump_all(values);
    std::cout << "late " << values[0] << ' ' << bumped() << '\n';
  }
} late;

void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }

struct farewell {
  const char* words;
  ~farewell() { std::cout << words << '\n'; }
};

/// Delays a thread's end. The struct is empty, since MinGW frees a thread's variables before it runs their destructors.
struct slow_thread_end {
  ~slow_thread_end() {
    linger();
    std::cout << "thread ended\n";
  }
};

/// The callback is still running when the program starts to exit, and so is its thread when the callback has ended.
void add_late_callback() {
  const par::array<int> values{1};
  bump_all(values);
  par::current_stream().add_callback([values] {
    linger();
    static const farewell made_by_callback{"callback's static ended"};
    thread_local const slow_thread_end of_thread;
    std::cout << "callback " << values.get(0) << '\n';
  });
  static const farewell made_by_caller{"caller's static ended"};
}

struct caller_at_exit {
  bool is_wanted = false;
  ~caller_at_exit() {
    if (!is_wanted) return;
    par::current_stream().add_callback([] {
      linger();
      std::cout << "callback ran\n";
    });
  }
} late_caller;

void in_child([[maybe_unused]] const std::function<void()>& work) {
#ifndef _WIN32
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    try {
      work();
    } catch (const par::error& failure) {
      std::cout << failure.what() << '\n';
    }
    std::exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  std::cout << "status " << status << '\n';
#endif
}

void print_bumped(const char* who) {
  const int result = bumped();
  std::cout << who << ' ' << result << '\n';
}

/// The forks come while another thread starts par, and then while it keeps launching.
void fork_beside_a_thread() {
#ifndef _WIN32
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) bump_all(par::array<int>(4));
  });
  int status = 0;
  for (int forks = 0; forks < 300 && status == 0; ++forks) {
    if (const pid_t child = fork()) {
      waitpid(child, &status, 0);
    } else {
      alarm(60);
      const par::array<int> own(4);
      bump_all(own);
      _exit(own.get(0) == 1 ? 0 : 1);
    }
  }
  std::cout << "status " << status << '\n';
#endif
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a throw fails the test, as it should
const std::map<std::string, std::function<void()>> all{
    {"settings",
     [] {
       print_bumped("result");
       std::cout << "device " << par::current_device().id() << ", limit " << par::simulator().memory_limit()
                 << ", threads " << par::cpu().multiprocessors() << '\n';
     }},
    {"unseen_error", [] { bump_all(par::array<int>{-1}); }},
    {"unseen_error_of_thread", [] { std::thread([] { bump_all(par::array<int>{-1}); }).join(); }},
    {"static_destructor", [] { bump_all(late.values = {40}); }},
    {"late_callback", add_late_callback},
    {"late_callback_of_thread", [] { std::thread(add_late_callback).join(); }},
    {"late_callback_and_exit",
     [] {
       add_late_callback();
       std::exit(0);
     }},
    {"callback_in_static_destructor", [] { late_caller.is_wanted = true; }},
    {"fork_first",
     [] {
       const par::array<int> made_before{1};
       in_child([] { print_bumped("child"); });
       print_bumped("parent");
     }},
    {"fork_later",
     [] {
       print_bumped("before");
       in_child([] { print_bumped("child"); });
       print_bumped("parent");
     }},
    {"fork_after_teamwork",
     [] {
       std::cout << "before " << par::sum<int>(2048, slow_one{}) << '\n';
       in_child([] { print_bumped("child"); });
     }},
    {"skipped_spin_lock", skipped_spin_lock},
    {"fork_beside_a_thread", fork_beside_a_thread},
    {"back_and_forth",
     [] {
       const auto values = par::array<int>(1024).named("scores");
       for (int round = 0; round < 5; ++round) {
         bump_all(values);
         values[0] += 1;
       }
     }},
    {"shared_total",
     [] {
       const int n = par::current_device().is_gpu() ? 1 << 23 : 1 << 17;
       par::for_each(n, add_to_first{}, par::array<float>(1).named("total"));
     }},
    {"upload_outside_loops",
     [] {
       print_bumped("result");
       static_cast<void>(par::array<int>{1, 2, 3}.device_data());
     }},
    {"captured_table", [] { par::for_each(1 << 22, look_up{}, par::array<float>(1 << 22)); }},
    {"triple_loop",
     [] {
       const par::array<float, 2> a(6, 500), b(500, 4), out(6, 4);
       par::for_each(out.shape(), row_times_column{}, a, b, out);
     }},
    {"vector_each_time",
     [] {
       std::vector<int> values(1024);
       for (int round = 0; round < 5; ++round) par::for_each(values.size(), bump{}, values);
     }},
    {"exit_with_a_file",
     [] {
       // It is registered before par's own handler, and so runs after it.
       std::atexit([] { std::cout << "the file holds " << std::ifstream("kept.bin").get() << '\n'; });
       std::remove("kept.bin");
       const auto file = par::create_file<int>("kept.bin", 1);
       par::for_each(1, bump{}, file);
       std::exit(0);
     }},
    {"loaded_libraries",
     [] {
       print_bumped("result");
       std::cout << std::ifstream("/proc/self/maps").rdbuf();
     }},
};

}  // namespace scenarios

int main(int argc, char** argv) try {
  scenarios::all.at(argc > 1 ? argv[1] : "")();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
