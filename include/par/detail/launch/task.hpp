// A body with its type erased: all that the library needs to find its arrays and run it.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/toolchain.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <source_location>
#include <utility>

namespace par::detail {

/// A set of pointer-sized words of a closure: bit `k` stands for the word at byte `8 * k`.
using word_set = std::uint64_t;
inline constexpr std::size_t word_bytes = sizeof(void*);

PAR_FN constexpr word_set word_at(std::size_t byte) {
  return byte / word_bytes < 64 ? word_set{1} << (byte / word_bytes) : 0;
}

/// A closure can be passed as restrict words, and put together again. A larger one would leave the registers.
inline constexpr std::size_t largest_rebuilt_closure = 256;

template <std::size_t>
struct restrict_word {
  using type = char;
};

template <class Closure>
using words_of = std::make_index_sequence<
    sizeof(Closure) <= largest_rebuilt_closure ? (sizeof(Closure) + word_bytes - 1) / word_bytes : 0>;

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

struct layout;
struct stage_request;
struct reference;

/// Whether the closure, which holds that handle, has another whose elements may be the same.
bool holds_twice(const closure_type& type, const void* closure, reference handle, const layout& shape);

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
  /// The work is only calls to the driver, so every device can do it.
  bool needs_no_kernel = false;
  int stage_count = 0;
  void (*request_stages)(void* closure, stage_request* each) = nullptr;
};

struct task {
  const body_type* body;
  const void* closure;
  std::source_location where;
  /// An array that the work writes without reading. If that covers all its bytes, it need not move first.
  const control* overwritten = nullptr;
  std::size_t overwritten_bytes = 0;
  /// The body is par's own, and follows no pointer among the elements that it moves.
  bool only_moves = false;
};

}  // namespace par::detail
