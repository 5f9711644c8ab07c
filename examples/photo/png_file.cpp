#include <png.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string_view>

#include "picture.hpp"

namespace {

// libpng reports an error by a long jump, so a function that sets one holds nothing that needs a destructor.
void keep_error(png_structp png, png_const_charp message) {
  *static_cast<std::string*>(png_get_error_ptr(png)) = message;
  png_longjmp(png, 1);
}

/// Its warnings are about colour profiles and comments.
void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

/// libpng passes these on as they are, and neither applies nor checks them.
void keep_raw_chunks(png_structp png) {
  constexpr std::string_view names("gAMA\0cHRM\0sRGB\0cICP\0eXIf\0", 25);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>(names.data()),
                              names.size() / 5);
}

struct png_reader {
  std::string failure = "libpng did not start";
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &failure, keep_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  std::vector<png_byte> bytes;
  ~png_reader() { png_destroy_read_struct(&png, &info, nullptr); }

  bool read(std::FILE* file, picture& image) {
    if (info == nullptr) return false;
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_init_io(png, file);
    keep_raw_chunks(png);
    png_read_info(png, info);
    // Palettes, transparent colours and samples of under 8 bits all become plain samples.
    png_set_expand(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image.height = static_cast<int>(png_get_image_height(png, info));
    image.width = static_cast<int>(png_get_image_width(png, info));
    image.channels = png_get_channels(png, info);
    image.white = (1 << png_get_bit_depth(png, info)) - 1;
    image.allocate();
    const std::size_t row_bytes = png_get_rowbytes(png, info);
    bytes.resize(row_bytes * image.height);
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < image.height; ++y) png_read_row(png, &bytes[y * row_bytes], nullptr);
    }
    png_read_end(png, info);
    return true;
  }

  void read_tags(picture& image) const {
    png_unknown_chunkp chunks = nullptr;
    const int count = png_get_unknown_chunks(png, info, &chunks);
    for (const png_unknown_chunk& each : std::span(chunks, count)) {
      const std::string name = reinterpret_cast<const char*>(each.name);
      if (name != "eXIf") {
        image.colours.chunks[name].assign(each.data, each.data + each.size);
      } else if (const int found = orientation_in({reinterpret_cast<const char*>(each.data), each.size})) {
        image.orientation = found;
      }
    }
    png_charp title = nullptr;
    png_bytep profile = nullptr;
    png_uint_32 size = 0;
    int compression = 0;
    if (png_get_iCCP(png, info, &title, &compression, &profile, &size) != 0)
      image.colours.icc_profile.assign(profile, profile + size);
  }
};

struct png_writer {
  std::string failure = "libpng did not start";
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &failure, keep_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  ~png_writer() { png_destroy_write_struct(&png, &info); }

  void write_tags(const colour_space& colours) const {
    keep_raw_chunks(png);
    for (const auto& [name, data] : colours.chunks) {
      png_unknown_chunk chunk{{}, const_cast<png_bytep>(data.data()), data.size(), PNG_HAVE_IHDR};
      std::copy_n(name.begin(), 4, chunk.name);
      png_set_unknown_chunks(png, info, &chunk, 1);
    }
    if (colours.icc_profile.empty()) return;
    // A profile that no viewer would accept is left out.
    png_set_benign_errors(png, 1);
    png_set_iCCP(png, info, "profile", PNG_COMPRESSION_TYPE_BASE, colours.icc_profile.data(),
                 colours.icc_profile.size());
  }

  bool write(std::FILE* file, const picture& image, const std::vector<png_byte>& bytes) const {
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    if (info == nullptr) return false;
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_init_io(png, file);
    png_set_IHDR(png, info, image.width, image.height, image.white > 255 ? 16 : 8, types.at(image.channels - 1),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    write_tags(image.colours);
    png_write_info(png, info);
    for (int y = 0; y < image.height; ++y) png_write_row(png, &bytes[bytes.size() / image.height * y]);
    png_write_end(png, nullptr);
    return true;
  }
};

}  // namespace

picture read_png(std::FILE* file) {
  picture image;
  png_reader reader;
  if (!reader.read(file, image)) throw std::runtime_error("the PNG is damaged or cut short (" + reader.failure + ')');
  reader.read_tags(image);
  const std::vector<png_byte>& bytes = reader.bytes;
  for (std::size_t i = 0; i < image.samples.size(); ++i) {
    image.samples[i] = static_cast<std::uint16_t>(image.white > 255 ? bytes[2 * i] << 8 | bytes[2 * i + 1] : bytes[i]);
  }
  return image;
}

void write_png(std::FILE* file, const picture& image) {
  std::vector<png_byte> bytes;
  for (const std::uint16_t sample : image.samples) {
    if (image.white > 255) bytes.push_back(static_cast<png_byte>(sample >> 8));
    bytes.push_back(static_cast<png_byte>(sample));
  }
  png_writer writer;
  if (!writer.write(file, image, bytes)) throw std::runtime_error(writer.failure);
}
