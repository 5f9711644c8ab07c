// Source text, what it has been compiled to so far, and its kernels on each GPU.
#pragma once

#include "gpu/device.hpp"
#include "jit/compiler.hpp"
#include "launch/site.hpp"

#include <par/jit.hpp>

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace par::detail::rtc {

/// The current device. Throws no_device unless that is a GPU, with `advice` at the end.
gpu::device& current_gpu(const char* advice);

class program_state {
 public:
  /// Compiles it for the architecture that is named, or for the current GPU.
  program_state(std::string source, jit::options how);

  struct compiled_kernel {
    /// An instance of a template is only in the second, unless the options named it.
    const image *whole, *own;
    std::string symbol;
    std::vector<type_facts> parameters;
  };
  compiled_kernel find(const std::string& kernel, const target& wanted);

  target target_for(const device_facts& gpu) const;
  const target& first_target() const { return first_target_; }
  const image& first_image() const { return *first_image_; }

 private:
  const image& image_for(const target& wanted, const std::vector<std::string>& kernels);
  bool reads_files() const;

  struct variant {
    target wanted;
    std::vector<std::string> kernels;
    image made;
  };

  const std::string source_;
  const jit::options options_;
  target first_target_;
  const image* first_image_;
  std::mutex mutex_;
  std::list<variant> variants_;
};

/// The first parameter of a loop's kernel.
struct loop_part {
  box_axis axes[max_rank];
  std::uint32_t total;
};

class kernel_state {
 public:
  /// A loop's kernel has `axes`, and a first parameter that is not the user's.
  kernel_state(std::shared_ptr<program_state> program, std::string name, int axes = 0);

  /// Needs a device::scope.
  gpu::kernel load(gpu::device& on) const;
  /// Throws unless the arguments suit the kernel.
  void check(const call_layout& layout, const std::source_location& where) const;
  /// For a layout that has passed check().
  const body_type& body_for(const call_layout& layout, gpu_vendor vendor);

  const int axes;

 private:
  /// One list of argument types that has passed the checks.
  struct accepted_call {
    const call_layout* layout = nullptr;
    gpu_toolchain toolchain{};
    site_state state;
    site memory;
    body_type body{};
  };

  std::span<const type_facts> user_parameters() const { return std::span(parameters_).subspan(axes > 0 ? 1 : 0); }

  const std::shared_ptr<program_state> program_;
  const std::string name_;
  const std::vector<type_facts> parameters_;

  std::mutex mutex_;
  std::list<accepted_call> calls_;
  std::atomic<const accepted_call*> latest_call_{nullptr};
};

}  // namespace par::detail::rtc
