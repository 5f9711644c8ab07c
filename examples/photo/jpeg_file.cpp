#include "picture.hpp"
// libjpeg's header needs FILE first.
#include <jpeglib.h>
// And this one needs that.
#include <jerror.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <stdexcept>
#include <string_view>

namespace {

/// A camera stores the sensor's rows, and says in an Exif marker which way up it was held.
int orientation_in(std::string_view marker) {
  if (!marker.starts_with(std::string_view("Exif\0\0", 6))) return 0;
  const std::string_view tiff = marker.substr(6);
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

// libjpeg reports an error by a long jump, so the function that sets one holds nothing that needs a destructor.
struct jpeg_reader {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf way_out{};
  std::array<char, JMSG_LENGTH_MAX> failure{};
  std::vector<JSAMPLE> row;
  ~jpeg_reader() { jpeg_destroy_decompress(&jpeg); }

  static void fail(j_common_ptr jpeg) {
    auto& self = *static_cast<jpeg_reader*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, self.failure.data());
    std::longjmp(self.way_out, 1);
  }

  /// Bytes that are left over after the pixels are what damage looks like too, but padding is one value throughout.
  static bool skipped_padding(const jpeg_decompress_struct& jpeg) {
    if (jpeg.input_scan_number == 0) return true;
    const JOCTET* const marker = jpeg.src->next_input_byte - 2;
    const JOCTET* end = marker;
    while (end[-1] == 0xFF) --end;
    return std::all_of(end - jpeg.err->msg_parm.i[0], end, [&](JOCTET each) { return each == end[-1]; });
  }

  /// libjpeg only warns of missing or corrupt data, and paints it grey.
  static void fail_on_damage(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool is_padding =
        level < 0 && code == JWRN_EXTRANEOUS_DATA && skipped_padding(*reinterpret_cast<j_decompress_ptr>(jpeg));
    if (level < 0 && !is_padding && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL && code != JWRN_ADOBE_XFORM)
      fail(jpeg);
  }

  bool read(const std::vector<JOCTET>& bytes, picture& image) {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = this;
    errors.error_exit = fail;
    errors.emit_message = fail_on_damage;
    if (setjmp(way_out) != 0) return false;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, bytes.data(), bytes.size());
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg, TRUE);
    for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
      if (const int found = orientation_in({reinterpret_cast<const char*>(marker->data), marker->data_length})) {
        image.orientation = found;
      }
    }
    image.height = static_cast<int>(jpeg.image_height);
    image.width = static_cast<int>(jpeg.image_width);
    image.channels = jpeg.num_components;
    if (image.channels != 1 && image.channels != 3) throw std::runtime_error("it is a CMYK JPEG; save it as RGB");
    image.allocate();
    row.resize(image.samples.size() / image.height);
    jpeg_start_decompress(&jpeg);
    for (auto next = image.samples.begin(); next != image.samples.end();) {
      JSAMPROW start = row.data();
      jpeg_read_scanlines(&jpeg, &start, 1);
      next = std::copy(row.begin(), row.end(), next);
    }
    jpeg_finish_decompress(&jpeg);
    return true;
  }
};

}  // namespace

picture read_jpeg(std::FILE* file) {
  picture image;
  jpeg_reader reader;
  std::vector<JOCTET> bytes;
  for (int each = 0; (each = std::getc(file)) != EOF;) bytes.push_back(static_cast<JOCTET>(each));
  if (reader.read(bytes, image)) return image;
  throw std::runtime_error("the JPEG is damaged or cut short (" + std::string(reader.failure.data()) + ')');
}
