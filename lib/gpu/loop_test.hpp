// The kernel that ends each round of a looping graph. It is text, so that building par needs no toolkit.
#pragma once

#include <cstdint>

namespace par::detail::gpu {

/// In device memory.
struct loop_state {
  /// The aligned word that holds the flag, and the flag's bits in it.
  std::uint64_t word_address, bits;
  std::int64_t rounds_left;
};

/// Takes the graph's condition, the state, and a word that is not 0 once a body of this replay has failed.
inline constexpr const char* loop_test_ptx = R"(
.version 8.3
.target sm_60
.address_size 64
.extern .func cudaGraphSetConditional(.param .b64 condition, .param .b32 value);
.visible .entry loop_test(.param .u64 condition, .param .u64 state, .param .u64 claimed) {
  .reg .b64 %state, %flag, %bits, %left, %handle, %claim;
  .reg .b32 %failed, %again;
  .reg .pred %go;
  ld.param.u64 %handle, [condition];
  ld.param.u64 %state, [state];
  ld.param.u64 %claim, [claimed];
  ld.u64 %flag, [%state];
  ld.u64 %bits, [%state+8];
  ld.u64 %left, [%state+16];
  ld.u32 %failed, [%claim];
  ld.u64 %flag, [%flag];
  sub.s64 %left, %left, 1;
  st.u64 [%state+16], %left;
  and.b64 %flag, %flag, %bits;
  setp.eq.u64 %go, %flag, 0;
  setp.gt.and.s64 %go, %left, 0, %go;
  setp.eq.and.u32 %go, %failed, 0, %go;
  selp.u32 %again, 1, 0, %go;
  {
    .param .b64 first;
    .param .b32 second;
    st.param.b64 [first], %handle;
    st.param.b32 [second], %again;
    call.uni cudaGraphSetConditional, (first, second);
  }
  ret;
}
)";

}  // namespace par::detail::gpu
