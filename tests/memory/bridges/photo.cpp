// The photo example's files and filters. Each picture is 3 wide and 2 high, unless its test says otherwise.
#include <filesystem>
#include <fstream>
#include <iterator>

#include "../../../examples/photo/filters.hpp"
#include "support/scratch_file.hpp"
#include "support/support.hpp"

namespace photo {

using samples = std::vector<std::uint16_t>;

std::string sample_path(const char* name) {
  return (std::filesystem::path(__FILE__).parent_path() / "pictures" / name).string();
}

TEST_CASE("grey, alpha, palette and 16-bit files keep their samples through an image and a new file") {
  const scratch_file copy;
  for (const auto& [name, channels, wanted] : std::initializer_list<std::tuple<const char*, int, samples>>{
           {"grey_16_bits.png", 1, {0, 1, 258, 4660, 65534, 65535}},
           {"grey_1_bit.png", 1, {0, 255, 0, 255, 255, 0}},
           {"grey_alpha.png", 2, {10, 255, 20, 128, 30, 1, 40, 2, 50, 254, 0, 0}},
           {"palette.png", 4, {255, 0, 0, 255, 0, 255, 0, 128, 0,   0, 0, 0,
                               0,   0, 0, 0,   0, 255, 0, 128, 255, 0, 0, 255}}}) {
    CAPTURE(name);
    const picture file = read_picture(sample_path(name));
    write_picture(copy.path.string(), to_picture(to_image(file), file.white));
    const picture again = read_picture(copy.path.string());
    CHECK(std::vector{again.height, again.width, again.channels} == std::vector{2, 3, channels});
    CHECK(again.samples == wanted);
  }
}

TEST_CASE("a JPEG is turned upright") {
  // Stored 16 wide and 8 high with a white left half, which its Exif marker puts at the top.
  const image upright = grey(to_image(read_picture(sample_path("turned.jpg"))));
  CHECK(upright.shape() == par::ndrange(16, 8, 1));
  CHECK(upright(1, 4, 0) > 0.95F);
  CHECK(upright(14, 4, 0) < 0.05F);
}

TEST_CASE("a PNG is turned upright, and keeps its gamma") {
  const picture file = read_picture(sample_path("turned_linear.png"));
  picture made = to_picture(to_image(file), file.white);
  made.take_colours_of(file);
  const scratch_file copy;
  write_picture(copy.path.string(), made);
  const picture again = read_picture(copy.path.string());
  CHECK(std::vector{again.height, again.width, again.orientation} == std::vector{3, 2, 1});
  CHECK(again.samples == samples{4, 1, 5, 2, 6, 3});
  CHECK(again.colours.chunks.at("gAMA") == std::vector<unsigned char>{0, 1, 0x86, 0xA0});
}

TEST_CASE("a JPEG's colour profile goes with its grey version too") {
  const picture file = read_picture(sample_path("profiled.jpg"));
  REQUIRE(file.colours.icc_profile.size() > 128);
  picture made = to_picture(grey(to_image(file)), file.white);
  made.take_colours_of(file);
  const scratch_file copy;
  write_picture(copy.path.string(), made);
  const picture again = read_picture(copy.path.string());
  CHECK(again.colours == file.colours);
  CHECK((again.channels == 3 && again.samples[0] == again.samples[2]));
}

TEST_CASE("a file that is cut short anywhere is refused by name") {
  const scratch_file cut;
  for (const char* name : {"palette.png", "turned.jpg"}) {
    std::ifstream original(sample_path(name), std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(original), {});
    REQUIRE(bytes.size() > 50);
    for (std::size_t size = 0; size < bytes.size(); size += 7) {
      std::ofstream(cut.path, std::ios::binary) << bytes.substr(0, size);
      CHECK_THAT(failure_of<std::runtime_error>([&] { read_picture(cut.path.string()); }), mentions("my values.bin"));
    }
  }
}

TEST_CASE("a JPEG that is padded before its end marker gives the same pixels") {
  const scratch_file padded;
  std::ifstream original(sample_path("turned.jpg"), std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(original), {});
  for (const int count : {1, 16, 5000}) {
    std::ofstream(padded.path, std::ios::binary) << std::string(bytes).insert(bytes.size() - 2, count, '\0');
    CHECK(read_picture(padded.path.string()).samples == read_picture(sample_path("turned.jpg")).samples);
  }
}

TEST_CASE("the filters give their textbook values") {
  const image red = to_image({1, 1, 3, 255, 1, {255, 0, 0}}),
              step = to_image({1, 6, 1, 255, 1, {0, 0, 0, 255, 255, 255}});
  CHECK(to_picture(grey(red), 255).samples == samples{76});
  CHECK(to_picture(blur(step), 16).samples == samples{0, 1, 5, 11, 15, 16});
  CHECK(to_picture(edges(step), 255).samples == samples{0, 0, 255, 255, 0, 0});
  // A transparent white pixel thins its dark neighbour, and does not lighten it.
  CHECK(to_picture(blur(to_image({1, 2, 2, 255, 1, {40, 255, 255, 0}})), 255).samples == samples{40, 175, 40, 80});
}

}  // namespace photo
