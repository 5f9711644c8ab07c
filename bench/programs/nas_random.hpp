// The generator that the NAS Parallel Benchmarks (Bailey and others, RNR-94-007) make their inputs with.
#pragma once

#include <cstdint>

namespace programs {

class nas_random {
 public:
  double next() {
    state_ = state_ * multiplier % modulus;
    return static_cast<double>(state_) / modulus;
  }

 private:
  static constexpr std::uint64_t multiplier = 1'220'703'125, modulus = std::uint64_t{1} << 46;
  std::uint64_t state_ = 314'159'265;
};

}  // namespace programs
