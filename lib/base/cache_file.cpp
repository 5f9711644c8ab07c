#include "base/cache_file.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <new>
#include <random>
#include <utility>

namespace par::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_cached_bytes = std::uintmax_t{512} << 20;
/// A larger file is damaged, and reading it could take the memory that the program needs.
constexpr std::uintmax_t most_file_bytes = std::uintmax_t{64} << 20;
/// Each store lists the folder, so small files must not pile up either.
constexpr std::uintmax_t least_charged_bytes = std::uintmax_t{64} << 10;

/// FNV-1a, in hexadecimal.
std::string digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text(std::hex, hash);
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

/// Removes the oldest of par's own files of one kind, while they take too much room.
void trim_cache(const fs::path& folder, const fs::path& extension) {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator at(folder, gone); at != fs::directory_iterator(); at.increment(gone)) {
    if (at->path().extension() == extension) files.emplace_back(at->last_write_time(gone), at->path());
  }
  std::ranges::sort(files, std::greater{});
  std::uintmax_t kept = 0;
  for (const auto& [written, file] : files) {
    const std::uintmax_t bytes = fs::file_size(file, gone);
    kept += gone ? 0 : std::max(bytes, least_charged_bytes);
    if (kept > most_cached_bytes) fs::remove(file, gone);
  }
}

}  // namespace

std::optional<fs::path> cache_folder() {
  if (!settings::read_flag("PAR_CACHE", true)) return {};
  if (const auto chosen = settings::read_path("PAR_CACHE_DIR")) return fs::path(*chosen);
  for (const auto& [variable, inside] :
       {std::pair{"XDG_CACHE_HOME", "par"}, {"LOCALAPPDATA", "par"}, {"HOME", ".cache/par"}}) {
    // The XDG specification has a relative path ignored. It would scatter caches over every working folder.
    const fs::path root = settings::read_path(variable).value_or("");
    if (root.is_absolute()) return root / inside;
  }
  return {};
}

void put_field(std::string& to, std::string_view field) {
  to.append(std::to_string(field.size())).append(1, ':').append(field);
}

cache_file::cache_file(const fs::path& folder, std::string_view subject, std::string_view extension, std::string key)
    : key_(std::move(key)), file_(folder / text(digest_of(subject), extension)) {}

std::vector<std::string> cache_file::load() const try {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file_, missing);
  if (missing || size > most_file_bytes) return {};
  std::string bytes(size, '\0');
  if (!std::ifstream(file_, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) return {};
  std::string_view rest = bytes;
  const auto digest = take_field(rest);
  if (digest != digest_of(rest) || take_field(rest) != key_) return {};
  std::vector<std::string> fields;
  while (const auto field = take_field(rest)) fields.emplace_back(*field);
  return fields;
} catch (const std::bad_alloc&) {
  return {};
}

void cache_file::store(const std::vector<std::string_view>& fields) const try {
  std::string contents, heading;
  put_field(contents, key_);
  for (const std::string_view field : fields) put_field(contents, field);
  put_field(heading, digest_of(contents));
  if (heading.size() + contents.size() > std::min<std::uintmax_t>(most_file_bytes, os::largest_file())) return;

  std::error_code refused;
  const fs::path folder = file_.parent_path();
  // What it holds is run, so other users must not write there.
  if (fs::create_directories(folder, refused)) fs::permissions(folder, fs::perms::owner_all, refused);
  std::random_device entropy;
  const fs::path draft = folder / text("draft-", entropy(), '-', entropy(), file_.extension().string());
  std::ofstream out(draft, std::ios::binary);
  out << heading << contents;
  out.close();
  if (out) fs::rename(draft, file_, refused);
  fs::remove(draft, refused);
  trim_cache(folder, file_.extension());
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is worked out again next time
}

}  // namespace par::detail
