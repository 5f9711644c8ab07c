// Part of a file as memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <utility>

#include <par/config.hpp>

namespace par::detail::os {

/// Every failure is a std::system_error.
class mapped_file : immovable {
 public:
  /// `bytes` is not 0, and the file holds that many from `offset` on.
  mapped_file(const std::filesystem::path& path, std::uint64_t offset, std::size_t bytes, bool writable);
  ~mapped_file();

  std::byte* start() const { return pages_ + lead_; }
  /// The same for every name of one file.
  std::pair<std::uint64_t, std::uint64_t> identity() const { return identity_; }
  /// For a mapping that was made read-only. Its address stays the same.
  void allow_writes(const std::filesystem::path& path);
  /// Returns once the changes are on the disk.
  void save() const;

  /// Has the system start to read those bytes of a mapping from the disk. It is only advice.
  static void read_ahead(const std::byte* start, std::size_t bytes) noexcept;

  /// Makes a new file of zeros. Its room is taken now: a full disk would otherwise be a signal at some later write.
  static void create(const std::filesystem::path& path, std::uint64_t bytes);

 private:
  /// At `pages_`, if that is set.
  void map(const std::filesystem::path& path, bool writable);

  /// A mapping starts on a boundary of the system's, this far before the bytes asked for.
  std::size_t lead_;
  std::size_t length_;
  std::uint64_t first_page_;
  std::pair<std::uint64_t, std::uint64_t> identity_;
  std::byte* pages_ = nullptr;
#ifdef _WIN32
  /// It saves through the open file.
  void* file_ = nullptr;
#endif
};

}  // namespace par::detail::os
