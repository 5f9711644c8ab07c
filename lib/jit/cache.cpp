// Compiled code on disk.
#include "base/cache_file.hpp"
#include "base/text.hpp"
#include "jit/compiler.hpp"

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

image compiler::compile_with_cache(const request& what) const {
  const auto folder = cache_folder();
  if (!folder) return compile(what);
  const cache_file file = file_for(*folder, version(), what);
  if (const auto kept = file.load(); kept.size() >= 2) return {kept[0], kept[1], {kept.begin() + 2, kept.end()}, true};
  image made = compile(what);
  std::vector<std::string_view> fields{made.code, made.log};
  fields.insert(fields.end(), made.symbols.begin(), made.symbols.end());
  file.store(fields);
  return made;
}

}  // namespace par::detail::rtc
