// Ends a suite with ctest's code for a skip, if PAR_DEVICE names a GPU that is not there.
#include <cstdio>
#include <cstdlib>
#include <par/device.hpp>
#include <par/error.hpp>

namespace {

bool require_device() noexcept {
  try {
    par::current_device();
    return true;
  } catch (const par::no_device& reason) {
    std::printf("skipped: %s\n", reason.what());
    std::exit(77);
  }
}

[[maybe_unused]] const bool has_device = std::getenv("PAR_DEVICE") == nullptr || require_device();

}  // namespace
