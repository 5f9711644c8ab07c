// What a thread is in the middle of.
#pragma once

#include <par/config.hpp>

#include <cstddef>
#include <cstdint>

namespace par {
class rng;
}

namespace par::detail {

class collector;
/// The reason why a thread may not touch arrays from the host: the recording that it is making, or `simulation`.
struct host_guard {};
extern host_guard simulation;

/// The instructions of a host loop's clone. With `none` it runs as the program's own flags made it.
enum class vector_set : std::uint8_t { none, baseline, avx2, avx512 };

/// The number of a thread in the pool. It is not an int, so that a body's stores cannot alias it.
enum class pool_lane : int {};

/// This is all that a CPU worker keeps, so a forked child has lost no memory.
struct thread_mode {
  collector* collecting = nullptr;  // a launch is copying its body, to find or bind the handles
  bool copying_bound = false;       // a CPU thread is copying a bound body, or destroying the copy
  bool copying_dense = false;       // and every handle's last stride is 1
  index_t copied_gaps = 0;          // not 0 once a handle with another last stride is copied
  host_guard* guard = nullptr;
  bool in_host_body = false;
  pool_lane lane{};                       // no other thread of the running CPU loop has the same
  bool in_stencil = false;                // the body may run more than once for an element
  bool splits_call = false;               // one call of the user's is taking several launches
  vector_set vectors = vector_set::none;  // for the running loop; none unless its arrays lie apart
  std::uintptr_t body_stack = 0;          // the frames of the running CPU body lie below this address
  rng* generator = nullptr;               // that of the running index, under par::seeded
};

// Despite constinit, g++ 11 calls an initialiser before each use of a thread_local, and then no loop vectorises.
#if defined(__GNUC__) && __GNUC__ < 12 && !defined(__clang__)
#define PAR_DETAIL_PLAIN_THREAD_LOCAL __thread
#else
#define PAR_DETAIL_PLAIN_THREAD_LOCAL constinit thread_local
#endif
extern PAR_DETAIL_PLAIN_THREAD_LOCAL thread_mode mode;

PAR_DETAIL_INLINE bool is_simulating() { return mode.guard == &simulation; }
PAR_DETAIL_INLINE bool is_recording() { return mode.guard != nullptr && !is_simulating(); }
PAR_DETAIL_INLINE int running_lane() { return static_cast<int>(mode.lane); }

/// Gives a thread-local variable a value for as long as it lives.
template <class T>
class value_scope : immovable {
 public:
  value_scope(T& variable, T value) : variable_(variable), outer_(variable) { variable = value; }
  ~value_scope() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

/// While simulating, or in a stencil: an atomic is about to use these bytes. True if another member of the team has
/// made it already, and `result` then holds what it gave.
bool check_atomic(const void* address, std::size_t bytes, void* result);

}  // namespace par::detail
