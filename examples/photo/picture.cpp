#include "picture.hpp"

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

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

void picture::take_colours_of(const picture& original) {
  colours = original.colours;
  if (colours.icc_profile.empty() || channels > 2 || original.channels <= 2) return;
  std::vector<std::uint16_t> tripled;
  for (std::size_t at = 0; at < samples.size(); ++at)
    tripled.insert(tripled.end(), at % channels == 0 ? 3 : 1, samples[at]);
  samples = std::move(tripled);
  channels += 2;
}

int orientation_in(std::string_view exif) {
  // A JPEG's marker starts with this, and some programs leave it in a PNG's chunk too.
  constexpr std::string_view prefix("Exif\0\0", 6);
  const std::string_view tiff = exif.substr(exif.starts_with(prefix) ? prefix.size() : 0);
  if (!tiff.starts_with("MM") && !tiff.starts_with("II")) return 0;
  const auto number_at = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t k = 0; k < bytes && at + bytes <= tiff.size(); ++k) {
      value = value << 8 | static_cast<unsigned char>(tiff[at + (tiff[0] == 'M' ? k : bytes - 1 - k)]);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x112, entry_bytes = 12;
  const std::size_t directory = number_at(4, 4);
  for (std::size_t entry = 0; entry < number_at(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + entry * entry_bytes;
    if (number_at(at, 2) == orientation_tag && number_at(at + 8, 2) <= 8) return static_cast<int>(number_at(at + 8, 2));
  }
  return 0;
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
