// A digest lets the simulator compare two runs without keeping their bytes.
#pragma once

#include <cstdint>

namespace par::detail::sim {

/// One step of the FNV-1a hash.
inline std::uint64_t mixed(std::uint64_t digest, std::uint64_t value) { return (digest ^ value) * 0x100000001b3; }

}  // namespace par::detail::sim
