// Errors for bad arguments. They are worded in the library, which keeps the headers light.
#pragma once

#include <par/config.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

[[noreturn]] void refuse(const char* reason);
[[noreturn]] void refuse_unsigned(std::uint64_t value);
[[noreturn]] void refuse_range(index_t first, index_t last, index_t step);
[[noreturn]] void refuse_axis(int axis, int rank);
[[noreturn]] void throw_assertion(const char* condition, const char* text, const char* file, int line);
[[noreturn]] void refuse_host_memory(std::size_t bytes);

}  // namespace par::detail

// A GPU cannot throw, so there these checks are left to the simulator.
#if PAR_DETAIL_DEVICE_PASS
#define PAR_DETAIL_REQUIRE(condition, refusal) static_cast<void>(0)
#else
#define PAR_DETAIL_REQUIRE(condition, refusal) ((condition) ? static_cast<void>(0) : (refusal))
#endif
