// A body with its type erased: all that the library needs to find its arrays and run it.
#pragma once

#include <par/config.hpp>
#include <par/detail/storage.hpp>
#include <par/space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <source_location>

namespace par::detail {

enum class gpu_vendor : std::uint8_t { cuda, hip };

/// The GPU compiler that built a file.
struct gpu_toolchain {
  gpu_vendor vendor;
  const char* architectures;
  /// Loads a kernel on the current device. Returns the vendor's error code, or 0.
  int (*load)(const void* kernel, void** function);
};

/// Says that the program holds code for this vendor's GPUs, which makes one of them the default device.
bool announce(gpu_vendor vendor) noexcept;
/// The same for HIP's NVIDIA platform, whose runtime is a library that is built with the program.
bool announce_hip_on_nvidia(const char* runtime) noexcept;
/// Says that the program compiles kernels as it runs, so that any GPU will do.
bool announce_jit() noexcept;

/// A set of pointer-sized words of a closure: bit `k` stands for the word at byte `8 * k`.
using word_set = std::uint64_t;
inline constexpr std::size_t word_bytes = sizeof(void*);

PAR_FN constexpr word_set word_at(std::size_t byte) {
  return byte / word_bytes < 64 ? word_set{1} << (byte / word_bytes) : 0;
}

/// What the type of a closure shows about its words.
struct word_knowledge {
  word_set pointers = 0;  // raw pointers
  word_set harmless = 0;  // no device code reads a pointer from these
};

struct closure_type {
  std::size_t size, alignment;
  void (*copy)(void* to, const void* from);
  void (*destroy)(void* closure) noexcept;
  word_knowledge (*words)(const void* closure);
};

/// What the parameters of a body accept.
struct signature {
  index_t lowest[max_rank], highest[max_rank];
  word_set read_only;  // the arguments that it takes as read-only handles
};

/// What the library remembers about one body: its signature, kernels and timings.
struct site_state;
struct site {
  std::atomic<site_state*> state{nullptr};
};

/// From nvcc, the signature's kernel has this much local memory at least, if the body can reach its end.
inline constexpr int end_marker_bytes = 256;

/// The code that was compiled for one type of closure.
struct body_type {
  closure_type closure;
  site* memory;
  /// Null for a `__device__` lambda, which cannot run on the host.
  signature (*host_signature)(const void* closure);
  /// Null when a plain compiler built it.
  const gpu_toolchain* toolchain;
  /// A kernel that writes the signature, which only the device pass knows for a `__device__` lambda.
  const void* signature_kernel;
};

struct task {
  const body_type* body;
  const void* closure;
  std::source_location where;
  /// An array that the work writes without reading. If that covers all its bytes, it need not move first.
  const control* overwritten = nullptr;
  std::size_t overwritten_bytes = 0;
};

/// Host memory that a call lends to its body.
struct loan {
  const void* start = nullptr;
  std::size_t bytes = 0;
  bool writable = false;
  reference lent;
};

/// Borrows each loan's memory. Loans that overlap share an allocation.
void open_loans(loan* loans, std::size_t count);
/// Brings the results back.
void flush_loans(const loan* loans, std::size_t count);
void close_loans(loan* loans, std::size_t count) noexcept;

}  // namespace par::detail
