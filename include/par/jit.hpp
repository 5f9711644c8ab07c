// Kernels compiled from text while the program runs, for whichever GPU is there. A plain compiler can build the
// program.
#pragma once

#include <par/detail/base/here.hpp>
#include <par/detail/jit/jit_call.hpp>
#include <par/par.hpp>

#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace par::jit {

/// A file that the source can include by its name.
struct header {
  std::string name, text;
};

struct options {
  /// For NVRTC or hiprtc: "-DTILE=16".
  std::vector<std::string> flags{};
  std::vector<header> headers{};
  /// Kernels to prepare at once: "scale<float>". Any other costs one more compilation when it is first asked for.
  std::vector<std::string> kernels{};
  /// "sm_90", "compute_80" or "gfx90a". Empty means that of each GPU that runs it.
  std::string architecture{};
  /// What the log calls the source.
  std::string name = "source";
  /// Whether to use the cache on disk.
  bool cache = true;
};

/// One `__global__` function. Copies share it, and it keeps its program alive.
class kernel {
 public:
  /// `kernel[{blocks, threads}](arguments...)` launches it. An array arrives as a pointer.
  detail::rtc::kernel_call operator[](const grid& shape) const { return {state_, shape, false}; }

  /// `kernel.for_all(n)(arguments...)` picks a grid along x with at least `n` threads.
  template <detail::integer Count, detail::integer Bytes = int>
  detail::rtc::kernel_call for_all(Count count, Bytes shared_bytes = 0,
                                   std::source_location where = PAR_DETAIL_HERE) const {
    return {state_, grid(count, 1, shared_bytes, where), true};
  }

 private:
  friend class program;
  explicit kernel(std::shared_ptr<detail::rtc::kernel_state> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::rtc::kernel_state> state_;
};

/// Compiled source. Copies share it.
class program {
 public:
  /// By its name in C++: "squash", "image::blur", "scale<float>". Throws compile_error if there is none.
  jit::kernel kernel(std::string_view name) const;

  /// The compiler's warnings.
  std::string log() const;
  /// What it was first compiled for.
  std::string architecture() const;
  bool from_cache() const;

 private:
  friend program compile(std::string source, const options& how);
  explicit program(std::shared_ptr<detail::rtc::program_state> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::rtc::program_state> state_;
};

/// Compiles CUDA or HIP source for the current GPU. Throws compile_error, with the whole log.
program compile(std::string source, const options& how = {});

/// A loop whose body is text: `jit::loop twice("i", "float* a", "a[i] *= 2;")`, and then `twice(a.size(), a)`.
class loop {
 public:
  /// `indices` names 1 to 4 axes, as in "y, x". The body sees each of the options' headers.
  loop(std::string_view indices, std::string_view parameters, std::string_view body, const options& how = {});

  /// Runs the body once for each index of a count, a range, an ndrange or an array's shape().
  template <detail::axis Count, PAR_DETAIL_ARGUMENT_TYPES>
  void operator()(Count space, PAR_DETAIL_ARGUMENTS) const {
    detail::enter(detail::rtc::loop_call{state_}, space, PAR_DETAIL_GIVEN);
  }
  template <int Rank, PAR_DETAIL_ARGUMENT_TYPES>
  void operator()(const ndrange<Rank>& space, PAR_DETAIL_ARGUMENTS) const {
    detail::enter(detail::rtc::loop_call{state_}, space, PAR_DETAIL_GIVEN);
  }

 private:
  std::shared_ptr<detail::rtc::kernel_state> state_;
};

}  // namespace par::jit
