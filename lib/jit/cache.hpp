// Compiled code on disk.
#pragma once

#include "base/cache_file.hpp"
#include "jit/compiler.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace par::detail::rtc {

class cache_entry {
 public:
  cache_entry(const std::filesystem::path& folder, const std::string& compiler_version, const request& what);

  /// Nothing unless the file is whole, and was made for exactly this request.
  std::optional<image> load() const;
  void store(const image& made) const;

 private:
  cache_file file_;
};

}  // namespace par::detail::rtc
