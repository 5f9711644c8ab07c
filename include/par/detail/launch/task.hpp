// A body with its type erased: all that the library needs to find its arrays and run it.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/toolchain.hpp>
#include <par/detail/launch/word_set.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <source_location>

namespace par::detail {

/// What the type of a closure shows about its words. No device code reads a pointer from those in neither set.
struct word_knowledge {
  word_set pointers;  // raw pointers
  word_set unknown;   // those of types that may hold one

  bool is_harmless(std::size_t offset) const {
    return offset < largest_rebuilt_closure && !pointers.has(offset) && !unknown.has(offset);
  }
};

/// Where the body finds an object that it gets by reference. See object_argument.hpp.
struct object_link {
  /// The image that the launch has made. Null on a GPU, if the image is in the closure itself.
  mutable void* image;
  /// Before binding: the caller's object, or what a recording has kept of it.
  const void* source;
  const struct frozen_object* frozen;
};

/// One object of a closure.
struct object_slot {
  object_link* link;
  /// The room for its image in the closure. Null if it has none.
  std::byte* room;
  std::size_t size, alignment;
  bool is_const;
};

struct closure_type {
  std::size_t size, alignment;
  void (*copy)(void* to, const void* from);
  void (*destroy)(void* closure) noexcept;
  word_knowledge (*words)(const void* closure);
  int object_count = 0;
  void (*list_objects)(void* closure, object_slot* each) = nullptr;
};

struct layout;
struct stage_request;
struct reference;

/// Whether the closure, which holds that handle, has another whose elements may be the same.
bool holds_twice(const closure_type& type, const void* closure, reference handle, const layout& shape);

/// What the parameters of a body accept.
struct signature {
  index_t lowest[max_rank], highest[max_rank];
  word_set read_only;            // the arguments that it takes as read-only handles
  const void* module = nullptr;  // from a GPU: see module_identity
};

/// What a GPU's compiler has shown about a body. See body_probe.hpp.
struct body_usage {
  /// The words that the body can use. The probe sees only `probed`.
  word_set used, probed;
  bool may_change_objects = true;

  bool may_use(std::size_t offset) const { return used.has(offset) || !probed.has(offset); }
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
  bool has_growth = false;
  void (*request_stages)(void* closure, stage_request* each) = nullptr;
  /// The kernels of body_probe.hpp and object_kernel.hpp, where the closure needs them.
  const void *probe_kernel = nullptr, *object_kernel = nullptr;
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
