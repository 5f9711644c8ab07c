// PNG and JPEG files, through libpng and libjpeg.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// What tells a viewer which colours the samples stand for.
struct colour_space {
  /// A PNG's gAMA, cHRM, sRGB and cICP chunks, by name.
  std::map<std::string, std::vector<unsigned char>> chunks;
  std::vector<unsigned char> icc_profile;

  friend bool operator==(const colour_space&, const colour_space&) = default;
};

struct picture {
  int height = 0, width = 0;
  /// 1 to 4: grey, grey and alpha, colour, colour and alpha.
  int channels = 0;
  /// The brightest a sample can be: 255 or 65535.
  int white = 255;
  /// As Exif numbers it: 1 is upright, and 2 to 8 are mirrored or turned.
  int orientation = 1;
  std::vector<std::uint16_t> samples;
  colour_space colours{};

  /// Makes room for the samples. Throws if a header asks for more than a photograph could need.
  void allocate();
  /// For a picture that was made from `original`. Grey becomes colour if the profile is only for that.
  void take_colours_of(const picture& original);
};

/// The contents decide the format, and not the name. Each error names the file.
picture read_picture(const std::string& path);
void write_picture(const std::string& path, const picture& image);

/// A camera stores the sensor's rows, and says in its Exif data which way up it was held. 0 if that does not say.
int orientation_in(std::string_view exif);

// One format each. They throw the library's own words.
picture read_png(std::FILE* file);
picture read_jpeg(std::FILE* file);
void write_png(std::FILE* file, const picture& image);
