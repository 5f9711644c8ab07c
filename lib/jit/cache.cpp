#include "jit/cache.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

namespace par::detail::rtc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cache_format = "par jit 1", cache_extension = ".parjit";
constexpr std::uintmax_t most_cached_bytes = std::uintmax_t{512} << 20;

/// FNV-1a, in hexadecimal.
std::string digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text(std::hex, hash);
}

/// Each field follows its length, so no two lists give the same bytes.
void put_field(std::string& to, std::string_view field) {
  to.append(std::to_string(field.size())).append(1, ':').append(field);
}

std::optional<std::string_view> take_field(std::string_view& from) {
  std::size_t size = 0;
  const auto [stop, problem] = std::from_chars(from.data(), from.data() + from.size(), size);
  const auto start = static_cast<std::size_t>(stop - from.data()) + 1;
  if (problem != std::errc{} || start > from.size() || *stop != ':' || size > from.size() - start) return {};
  const std::string_view field = from.substr(start, size);
  from.remove_prefix(start + size);
  return field;
}

/// Removes the oldest of par's own files, while they take too much room.
void trim_cache(const fs::path& folder) {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator at(folder, gone); at != fs::directory_iterator(); at.increment(gone)) {
    if (at->path().extension() == cache_extension) files.emplace_back(at->last_write_time(gone), at->path());
  }
  std::ranges::sort(files, std::greater{});
  std::uintmax_t kept = 0;
  for (const auto& [written, file] : files) {
    const std::uintmax_t bytes = fs::file_size(file, gone);
    kept += gone ? 0 : bytes;
    if (kept > most_cached_bytes) fs::remove(file, gone);
  }
}

}  // namespace

std::optional<fs::path> cache_folder() {
  if (!settings::read_flag("PAR_CACHE", true)) return {};
  if (const auto chosen = settings::read_path("PAR_CACHE_DIR")) return fs::path(*chosen);
  for (const auto& [variable, inside] :
       {std::pair{"XDG_CACHE_HOME", "par"}, {"LOCALAPPDATA", "par"}, {"HOME", ".cache/par"}}) {
    if (const auto root = settings::read_path(variable)) return fs::path(*root) / inside;
  }
  return {};
}

cache_entry::cache_entry(const fs::path& folder, const std::string& compiler_version, const request& what) {
  put_field(key_, cache_format);
  put_field(key_, compiler_version);
  put_field(key_, text(what.flags.size(), ' ', what.kernels.size(), ' ', what.name));
  put_field(key_, what.source);
  for (const std::string& flag : what.flags) put_field(key_, flag);
  for (const std::string& kernel : what.kernels) put_field(key_, kernel);
  for (const jit::header& each : what.headers) {
    put_field(key_, each.name);
    put_field(key_, each.text);
  }
  file_ = folder / text(digest_of(key_), cache_extension);
}

std::optional<image> cache_entry::load() const {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file_, missing);
  if (missing || size > most_cached_bytes) return {};
  std::string bytes(size, '\0');
  if (!std::ifstream(file_, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) return {};

  std::string_view rest = bytes;
  const auto digest = take_field(rest);
  if (digest != digest_of(rest) || take_field(rest) != key_) return {};
  const auto code = take_field(rest), log = take_field(rest);
  if (!code || !log) return {};
  image found{std::string(*code), std::string(*log), {}, true};
  while (const auto symbol = take_field(rest)) found.symbols.emplace_back(*symbol);
  return found;
}

void cache_entry::store(const image& made) const {
  std::string contents, heading;
  for (const std::string* field : {&key_, &made.code, &made.log}) put_field(contents, *field);
  for (const std::string& symbol : made.symbols) put_field(contents, symbol);
  put_field(heading, digest_of(contents));

  std::error_code refused;
  const fs::path folder = file_.parent_path();
  // What it holds is run, so other users must not write there.
  if (fs::create_directories(folder, refused)) fs::permissions(folder, fs::perms::owner_all, refused);
  std::random_device entropy;
  const fs::path draft = folder / text("draft-", entropy(), '-', entropy(), cache_extension);
  std::ofstream out(draft, std::ios::binary);
  out << heading << contents;
  out.close();
  if (out) fs::rename(draft, file_, refused);
  fs::remove(draft, refused);
  trim_cache(folder);
}

}  // namespace par::detail::rtc
