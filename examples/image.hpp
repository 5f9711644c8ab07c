// Writes the examples' pictures as PGM, which image viewers open and which needs no library.
#pragma once

#include <cstdint>
#include <fstream>
#include <par/par.hpp>
#include <stdexcept>
#include <string>

inline void write_pgm(const std::string& path, const par::view<const std::uint8_t, 2>& grey) {
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << grey.extent(1) << ' ' << grey.extent(0) << "\n255\n";
  file.write(reinterpret_cast<const char*>(grey.data()), grey.size());
  if (!file.flush())
    throw std::runtime_error("cannot write " + path + "; its folder must exist, and be yours to write to");
}
