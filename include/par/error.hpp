// The exceptions that par throws.
#pragma once

#include <stdexcept>

namespace par {

/// The base of everything that par throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A body failed: a PAR_ASSERT, a check of the simulator, or a fault on the GPU.
class kernel_error : public error {
 public:
  using error::error;
};

/// Neither the device nor the host has room for an array.
class out_of_memory : public error {
 public:
  using error::error;
};

/// The device that the work needs is absent, or cannot run this program.
class no_device : public error {
 public:
  using error::error;
};

/// Source text given at run time did not compile.
class compile_error : public error {
 public:
  using error::error;
};

}  // namespace par
