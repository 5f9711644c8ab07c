#include "core/host_block.hpp"

#include "core/text.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <cstring>
#include <new>

namespace par::detail {
namespace {

constexpr std::align_val_t alignment{256};
/// From here on, fresh pages are cheaper than zeroing used ones.
constexpr std::size_t mapped_from = std::size_t{1} << 20;

}  // namespace

std::byte* host_block::get() {
  if (start_ != nullptr) return start_;
  void* block = nullptr;
  if (bytes_ < mapped_from) {
    block = ::operator new(bytes_, alignment, std::nothrow);
    if (block != nullptr) std::memset(block, 0, bytes_);
  } else if (bytes_ <= os::memory_total()) {
    block = os::map_zeroed(bytes_);
  }
  if (block == nullptr) {
    throw out_of_memory(text("par: out of host memory: ", bytes_text(bytes_), " wanted, ",
                             bytes_text(os::memory_total() - os::memory_available()), " held by all programs, ",
                             bytes_text(os::memory_available()),
                             " free. Check the array's size, or work on it in parts"));
  }
  return start_ = static_cast<std::byte*>(block);
}

host_block::~host_block() {
  if (start_ == nullptr || borrowed_) return;
  if (bytes_ < mapped_from) {
    ::operator delete(start_, alignment);
  } else {
    os::unmap(start_, bytes_);
  }
}

}  // namespace par::detail
