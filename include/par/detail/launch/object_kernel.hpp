// The kernel for an image that cannot be in the closure. It stores the image in the GPU's memory before the loop, and
// checks afterwards that the body has left it alone. Its bytes are parameters, so a graph can hold them.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/device/report.hpp>

#include <cstdint>

#define PAR_DETAIL_CHANGED_OBJECT                                                                              \
  "the body writes a member of an object that it gets by reference, and not an element. Keep that value in a " \
  "par::vector"

namespace par::detail {

struct image_part {
  static constexpr unsigned most_words = 256;

  std::uint64_t* place;
  std::uint32_t count;
  bool is_check;
  std::uint64_t words[most_words];
};

#if PAR_DETAIL_GPU_COMPILER
inline namespace PAR_DETAIL_COMPILER {

/// One block, with a thread for each word. It is a template so that only files with objects compile it.
template <class Part>
__global__ void store_or_check_image([[maybe_unused]] const PAR_DETAIL_IN_PLACE gpu_box box,
                                     [[maybe_unused]] const PAR_DETAIL_IN_PLACE Part part) {
#if PAR_DETAIL_DEVICE_PASS
  const unsigned word = threadIdx.x;
  if (word >= part.count) return;
  if (!part.is_check) {
    part.place[word] = part.words[word];
  } else if (part.place[word] != part.words[word]) {
    describe_assertion(claim_record(box.tag, 0), "object unchanged", PAR_DETAIL_CHANGED_OBJECT, __FILE__, __LINE__);
  }
#endif
}

}  // namespace PAR_DETAIL_COMPILER
#endif

}  // namespace par::detail
