// What a program has learned of its loops' speed, kept for its next run. Nothing in it can change what a loop computes.
#pragma once

#include "base/cache_file.hpp"

#include <map>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

namespace par::detail {

class notebook {
 public:
  /// Reads the file, if there is one.
  explicit notebook(std::optional<cache_file> file = {});
  /// For this build of this program, on this kind of machine. It is saved at exit.
  static notebook& of_program();

  /// What an earlier run wrote under that heading: `count` finite numbers, or else none.
  std::vector<double> recall(const std::string& heading, std::size_t count) const;
  void write(const std::string& heading, std::vector<double> numbers);
  /// Adds this run's pages to what the file holds by now.
  void save() const;

 private:
  using pages = std::map<std::string, std::vector<double>>;
  pages read() const;

  std::optional<cache_file> file_;
  pages earlier_;
  pages fresh_;  // under bookkeeping()
};

/// Tells a loop from the program's others, from run to run.
std::string loop_heading(const std::source_location& where, std::size_t closure_bytes);

}  // namespace par::detail
