// Checks a file, and makes an allocation of it.
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "memory/borrows.hpp"
#include "os/mapped_file.hpp"

#include <par/error.hpp>
#include <par/file.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace par::detail {
namespace {

namespace fs = std::filesystem;

fs::path path_of(const file_name& name) { return name.wide.empty() ? fs::path(name.narrow) : fs::path(name.wide); }

std::string path_text(const fs::path& path) {
  const std::u8string spelled = path.u8string();
  return {spelled.begin(), spelled.end()};
}

template <class... Reason>
[[noreturn]] void refuse_file(const char* verb, const fs::path& path, const Reason&... reason) {
  throw error(text("par: cannot ", verb, " the file \"", path_text(path), "\": ", reason...));
}

constexpr const char* map_it_read_only = "map it with a const element type, as in map_file<const float>";

std::uint64_t checked_file_size(const fs::path& path, bool writable) {
  const fs::file_status status = fs::status(path);
  if (!fs::exists(status)) refuse_file("map", path, "it does not exist; par::create_file makes a new one");
  if (!fs::is_regular_file(status)) {
    refuse_file("map", path,
                fs::is_directory(status) ? "it is a folder" : "it is a pipe or a device; read it into a par::array");
  }
  // The system lets an administrator write such a file, but somebody has asked that it stay as it is.
  constexpr fs::perms any_write = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (writable && (status.permissions() & any_write) == fs::perms::none) {
    refuse_file("map", path, "it is read-only; ", map_it_read_only);
  }
  return fs::file_size(path);
}

struct file_claim {
  std::pair<std::uint64_t, std::uint64_t> file;
  std::uint64_t begin, end;
  bool writable;
};

/// Under bookkeeping().
using file_claims = std::map<allocation*, file_claim, std::less<>>;

/// A window on the allocation that holds those bytes already, or else on `fresh`. Nothing while a view of them is
/// ending on another thread, with its results on their way.
std::optional<reference> try_claim(const fs::path& path, const file_claim& wanted, allocation_ptr& fresh) {
  auto& claims = immortal<file_claims>();
  const std::scoped_lock lock(bookkeeping());
  std::vector<file_claims::value_type*> others;
  bool is_written = wanted.writable;
  for (auto& each : claims) {
    const auto& [array, held] = each;
    if (held.file != wanted.file || held.end <= wanted.begin || wanted.end <= held.begin) continue;
    if (array->is_ending()) return {};
    others.push_back(&each);
    is_written |= held.writable;
  }
  if (others.size() == 1 && others[0]->second.begin <= wanted.begin && wanted.end <= others[0]->second.end) {
    auto& [array, held] = *others[0];
    allocation_ptr joined = array->try_retain();
    if (!joined) return {};
    held.writable = is_written;
    return reference{reference::as_data(wanted.begin - held.begin), joined.release()};
  }
  if (is_written && !others.empty()) {
    refuse_file("map", path,
                "another view holds only some of those bytes, so a write to one would not reach the other. ",
                "Map the whole once and take slices of it, or let the other view end first");
  }
  claims.emplace(fresh.get(), wanted);
  return reference{nullptr, fresh.release()};
}

reference map_bytes(const fs::path& path, std::uint64_t offset, std::size_t bytes, bool writable, contents initial) {
  if (bytes == 0) return {nullptr, new allocation(0, contents::zero)};
  auto file = std::make_unique<os::mapped_file>(path, offset, bytes, writable);
  const file_claim wanted{file->identity(), offset, offset + bytes, writable};
  std::byte* const start = file->start();
  allocation_ptr fresh(new allocation(
      {.start = start, .rows = row_layout::packed(bytes), .writable = writable, .file = std::move(file)}, initial));
  fresh->set_name(path_text(path));
  std::optional<reference> first;
  while (!(first = try_claim(path, wanted, fresh))) std::this_thread::yield();
  allocation_ptr array(allocation_of(*first));
  if (writable) {
    const std::scoped_lock lock(array->mutex);
    array->allow_writes(path);
  }
  return {first->data, array.release()};
}

}  // namespace

void forget_file(const allocation& ended) noexcept {
  auto& claims = immortal<file_claims>();
  const std::scoped_lock lock(bookkeeping());
  if (const auto found = claims.find(&ended); found != claims.end()) claims.erase(found);
}

file_elements open_file(const file_name& name, const range* part, std::size_t element_size, bool writable) try {
  const fs::path path = path_of(name);
  refuse_inside_body("par::map_file");
  const std::uint64_t size = checked_file_size(path, writable);
  const range all(size / element_size);
  if (part == nullptr && size % element_size != 0) {
    refuse_file("map", path, "its ", size, " bytes are not a whole number of ", element_size,
                "-byte elements. Check the element type, or map par::range(", all.size(), ") to leave the rest out");
  }
  const range wanted = part != nullptr ? *part : all;
  if (wanted.step() != 1 || wanted.first() < 0 || wanted.first() > wanted.last() || wanted.last() > all.size()) {
    refuse_file("map", path, "it holds ", all.size(), " elements, and the range from ", wanted.first(), " to ",
                wanted.last(), " has to lie within them, with a step of 1");
  }
  const auto bytes_of = [&](index_t elements) { return static_cast<std::size_t>(elements) * element_size; };
  return {map_bytes(path, bytes_of(wanted.first()), bytes_of(wanted.size()), writable, contents::written),
          wanted.size()};
} catch (const std::system_error& failure) {
  const bool is_denied =
      failure.code() == std::errc::permission_denied || failure.code() == std::errc::read_only_file_system;
  refuse_file("map", path_of(name), failure.code().message(),
              writable && is_denied ? text(". If you need only read it, ", map_it_read_only) : "");
}

reference make_file(const file_name& name, const index_space& shape, std::size_t element_size) try {
  const fs::path path = path_of(name);
  refuse_inside_body("par::create_file");
  const std::size_t bytes = checked_bytes(shape, element_size);
  if (fs::exists(path)) refuse_file("create", path, "it exists already; remove it first, or use par::map_file");
  os::mapped_file::create(path, bytes);
  try {
    return map_bytes(path, 0, bytes, true, contents::zero);
  } catch (...) {
    std::error_code ignored;
    fs::remove(path, ignored);
    throw;
  }
} catch (const std::system_error& failure) {
  refuse_file("create", path_of(name), failure.code().message(),
              ". Check that its folder exists, may be written and has room for ",
              bytes_text(checked_bytes(shape, element_size)));
}

}  // namespace par::detail
