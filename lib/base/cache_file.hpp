// One file of par's cache. Trouble with it is never an error: whatever it held is then worked out again.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace par::detail {

/// Nothing if the cache is turned off, or the user has no home.
std::optional<std::filesystem::path> cache_folder();

/// Adds a field after its length, so that no two lists give the same bytes.
void put_field(std::string& to, std::string_view field);

class cache_file {
 public:
  /// `subject` names the file, and `key` has to match for it to be read.
  cache_file(const std::filesystem::path& folder, std::string_view subject, std::string_view extension,
             std::string key);

  /// None unless the file is whole, and has exactly this key.
  std::vector<std::string> load() const;
  /// Other processes see all of it or none.
  void store(const std::vector<std::string_view>& fields) const;

 private:
  std::string key_;
  std::filesystem::path file_;
};

}  // namespace par::detail
