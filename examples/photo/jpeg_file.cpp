#include "picture.hpp"
// libjpeg's header needs FILE first.
#include <jpeglib.h>
// And this one needs that.
#include <jerror.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace {

// libjpeg reports an error by a long jump, so the function that sets one holds nothing that needs a destructor.
struct jpeg_reader {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf way_out{};
  std::array<char, JMSG_LENGTH_MAX> failure{};
  std::vector<JSAMPLE> row;
  JOCTET* profile = nullptr;
  ~jpeg_reader() {
    std::free(profile);
    jpeg_destroy_decompress(&jpeg);
  }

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
    if (level < 0 && !is_padding && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL &&
        code != JWRN_ADOBE_XFORM && code != JWRN_BOGUS_ICC)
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
    jpeg_save_markers(&jpeg, JPEG_APP0 + 2, 0xFFFF);
    jpeg_read_header(&jpeg, TRUE);
    unsigned profile_bytes = 0;
    if (jpeg_read_icc_profile(&jpeg, &profile, &profile_bytes) != FALSE)
      image.colours.icc_profile.assign(profile, profile + profile_bytes);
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
