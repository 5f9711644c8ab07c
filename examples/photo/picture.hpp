// PNG and JPEG files, through libpng and libjpeg.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

struct picture {
  int height = 0, width = 0;
  /// 1 to 4: grey, grey and alpha, colour, colour and alpha.
  int channels = 0;
  /// The brightest a sample can be: 255 or 65535.
  int white = 255;
  /// As Exif numbers it: 1 is upright, and 2 to 8 are mirrored or turned.
  int orientation = 1;
  std::vector<std::uint16_t> samples;

  /// Makes room for the samples. Throws if a header asks for more than a photograph could need.
  void allocate();
};

/// The contents decide the format, and not the name. Each error names the file.
picture read_picture(const std::string& path);
void write_picture(const std::string& path, const picture& image);

// One format each. They throw the library's own words.
picture read_png(std::FILE* file);
picture read_jpeg(std::FILE* file);
void write_png(std::FILE* file, const picture& image);
