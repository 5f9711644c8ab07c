// Compiled code on disk. Trouble with the cache is never an error: the source is then compiled again.
#pragma once

#include "jit/compiler.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace par::detail::rtc {

/// Nothing if the cache is turned off, or the user has no home.
std::optional<std::filesystem::path> cache_folder();

class cache_entry {
 public:
  cache_entry(const std::filesystem::path& folder, const std::string& compiler_version, const request& what);

  /// Nothing unless the file is whole, and was made for exactly this request.
  std::optional<image> load() const;
  /// Other processes see all of it or none.
  void store(const image& made) const;

 private:
  std::string key_;
  std::filesystem::path file_;
};

}  // namespace par::detail::rtc
