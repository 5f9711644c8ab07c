#include "picture.hpp"

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace {

struct file_closer {
  void operator()(std::FILE* open) const { std::fclose(open); }
};

std::unique_ptr<std::FILE, file_closer> open_file(const std::string& path, const char* mode) {
  std::unique_ptr<std::FILE, file_closer> file(std::fopen(path.c_str(), mode));
  if (!file) throw std::runtime_error(std::strerror(errno));
  return file;
}

}  // namespace

void picture::allocate() {
  constexpr std::int64_t most_pixels = 500'000'000;
  if (std::int64_t{height} * width > most_pixels) throw std::runtime_error("it claims more than 500 million pixels");
  samples.resize(static_cast<std::size_t>(height) * width * channels);
}

picture read_picture(const std::string& path) try {
  constexpr int first_of_png = 0x89, first_of_jpeg = 0xFF;
  const auto file = open_file(path, "rb");
  const int first = std::ungetc(std::fgetc(file.get()), file.get());
  if (first == first_of_png) return read_png(file.get());
  if (first == first_of_jpeg) return read_jpeg(file.get());
  if (std::ferror(file.get()) != 0) throw std::runtime_error(std::strerror(errno));
  throw std::runtime_error(first == EOF ? "it is empty" : "it is neither a PNG nor a JPEG; save it as one of those");
} catch (const std::exception& failure) {
  throw std::runtime_error("cannot read " + path + ": " + failure.what());
}

void write_picture(const std::string& path, const picture& image) try {
  const auto file = open_file(path, "wb");
  write_png(file.get(), image);
  if (std::fflush(file.get()) != 0) throw std::runtime_error(std::strerror(errno));
} catch (const std::exception& failure) {
  throw std::runtime_error("cannot write " + path + ": " + failure.what());
}
