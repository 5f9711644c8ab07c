#include "jit/cache.hpp"

#include "base/text.hpp"

#include <string_view>
#include <vector>

namespace par::detail::rtc {
namespace {

cache_file file_for(const std::filesystem::path& folder, const std::string& compiler_version, const request& what) {
  std::string key;
  put_field(key, "par jit 1");
  put_field(key, compiler_version);
  put_field(key, text(what.flags.size(), ' ', what.kernels.size(), ' ', what.name));
  put_field(key, what.source);
  for (const std::string& flag : what.flags) put_field(key, flag);
  for (const std::string& kernel : what.kernels) put_field(key, kernel);
  for (const jit::header& each : what.headers) {
    put_field(key, each.name);
    put_field(key, each.text);
  }
  return {folder, key, ".parjit", key};
}

}  // namespace

cache_entry::cache_entry(const std::filesystem::path& folder, const std::string& compiler_version, const request& what)
    : file_(file_for(folder, compiler_version, what)) {}

std::optional<image> cache_entry::load() const {
  const std::vector<std::string> fields = file_.load();
  if (fields.size() < 2) return {};
  return image{fields[0], fields[1], {fields.begin() + 2, fields.end()}, true};
}

void cache_entry::store(const image& made) const {
  std::vector<std::string_view> fields{made.code, made.log};
  fields.insert(fields.end(), made.symbols.begin(), made.symbols.end());
  file_.store(fields);
}

}  // namespace par::detail::rtc
