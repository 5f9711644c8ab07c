// Command lines for the examples.
#pragma once

#include <charconv>
#include <cstdlib>
#include <iostream>
#include <string_view>

/// The whole number at `position` of the command line, or `fallback` if it is left out. A bad one ends the program.
inline int number_argument(int argc, char** argv, int position, const char* meaning, int fallback, int lowest = 1,
                           int highest = 2'000'000'000) {
  if (position >= argc) return fallback;
  const std::string_view word = argv[position];
  int value = 0;
  const auto [stop, problem] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (problem == std::errc{} && stop == word.data() + word.size() && value >= lowest && value <= highest) return value;
  std::cerr << argv[0] << ": argument " << position << " is " << meaning << ", a whole number from " << lowest << " to "
            << highest << " (" << fallback << " if left out), not \"" << word << "\"\n";
  std::exit(2);
}
