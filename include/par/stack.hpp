// More stack for a body that recurses deeply.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/element.hpp>
#include <par/space.hpp>

#include <cstddef>

namespace par {
namespace detail {

struct stack_argument {
  static constexpr bool wants_plain_kernel = true;

  std::size_t bytes;
  stage_memory memory;
};

struct stack_stage : basic_stage {
  static constexpr bool is_hidden = true;

  static stage_request request(stack_argument& of) {
    stage_request wanted{&of.memory};
    wanted.stack_bytes = of.bytes;
    wanted.is_light = true;
    return wanted;
  }
  template <class... Leading>
  PAR_FN PAR_DETAIL_INLINE static void begin_index(const stack_argument& /*of*/, const Leading&... /*leading*/) {}
};

template <>
struct passing<stack_argument> {
  using stage = stack_stage;
};

}  // namespace detail

/// An argument that the body does not receive. Each of a GPU's threads gets that many bytes of stack.
template <detail::integer Count>
[[nodiscard]] detail::stack_argument stack(Count bytes) {
  const index_t wanted = detail::to_index(bytes);
  if (wanted < 0 || wanted > index_t{512} << 10)
    detail::refuse("stack(bytes) takes 0 to 512 KiB, since a GPU gives each thread no more; recurse less deeply");
  return {static_cast<std::size_t>(wanted), {}};
}

}  // namespace par
