// What a program has learned of its loops' speed, kept for its next run. Nothing in it can change what a loop computes.
#pragma once

#include "base/cache_file.hpp"

#include <map>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

namespace par::detail {

class tuning_cache {
 public:
  /// Reads the cache's file, if there is one.
  explicit tuning_cache(std::optional<cache_file> file = {});
  /// The cache for this build of this program, on this kind of machine. It is saved at exit.
  static tuning_cache& of_program();

  /// What an earlier run wrote under that key: `count` finite numbers, or else none.
  std::vector<double> find(const std::string& key, std::size_t count) const;
  void write(const std::string& key, std::vector<double> numbers);
  /// Adds this run's entries to what the file holds by now.
  void save() const;

 private:
  using entries = std::map<std::string, std::vector<double>>;
  entries read() const;

  std::optional<cache_file> file_;
  entries earlier_;
  entries fresh_;  // under bookkeeping()
};

/// Tells a loop from the program's others, from run to run.
std::string loop_key(const std::source_location& where, std::size_t closure_bytes);

}  // namespace par::detail
