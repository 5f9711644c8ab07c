// A file for one test.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

/// A name in a folder of its own, which goes when the test ends.
struct scratch_file {
  scratch_file() { std::filesystem::create_directory(path.parent_path()); }
  ~scratch_file() { std::filesystem::remove_all(path.parent_path()); }

  void write(const std::vector<int>& values) const {
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * 4);
  }
  std::vector<int> read(std::streamoff first, std::streamsize count) const {
    std::vector<int> values(count, -1);
    std::ifstream(path, std::ios::binary).seekg(first * 4).read(reinterpret_cast<char*>(values.data()), count * 4);
    return values;
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("par_" + std::to_string(std::random_device{}())) / "my values.bin";
};
