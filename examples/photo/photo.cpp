// Reads a PNG or a JPEG, and writes NAME_grey.png, NAME_blur.png, NAME_edges.png and NAME_resized.png to the current
// folder, with the original's depth and colour space.
//   photo FILE [new width] [new height]
#include <filesystem>
#include <iostream>
#include <par/par.hpp>
#include <stdexcept>

#include "../command_line.hpp"
#include "filters.hpp"
#include "resize.hpp"

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: photo FILE [new width] [new height], for a PNG or a JPEG");
  const picture file = read_picture(argv[1]);
  const image original = to_image(file);
  std::cout << "Read " << original.extent(1) << " x " << original.extent(0) << " pixels of " << file.channels << " x "
            << (file.white > 255 ? 16 : 8) << " bits\n";

  constexpr int widest = 20000;
  const int width = number_argument(argc, argv, 2, "the new width", 300, 1, widest);
  const auto in_proportion = std::clamp<par::index_t>(original.extent(0) * width / original.extent(1), 1, widest);
  const int height = number_argument(argc, argv, 3, "the new height", static_cast<int>(in_proportion), 1, widest);
  const auto resized = par::empty<float>(height, width, file.channels);
  resize<float>(original, resized);

  const auto save = [&](const char* filter, const image& result) {
    const std::string path = std::filesystem::path(argv[1]).stem().string() + '_' + filter + ".png";
    picture made = to_picture(result, file.white);
    made.take_colours_of(file);
    write_picture(path, made);
    std::cout << "Wrote " << path << '\n';
  };
  save("grey", grey(original));
  save("blur", blur(original));
  save("edges", edges(original));
  save("resized", resized);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
