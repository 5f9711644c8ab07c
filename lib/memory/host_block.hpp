// The host's side of an allocation.
#pragma once

#include "base/row_layout.hpp"
#include "os/mapped_file.hpp"
#include "os/page_guard.hpp"

#include <cstddef>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace par::detail {

/// Host memory that is not par's.
struct borrowed_memory {
  std::byte* start = nullptr;
  row_layout rows{};
  bool writable = true;
  /// No stride leads from one row to the next, so handles see a copy without the gaps.
  bool repacked = false;
  std::unique_ptr<os::mapped_file> file{};
};

/// Whether this thread's loops run on the simulator, which guards host memory that has pages of its own.
bool uses_simulator();

/// A guard's message, for a use of `owner`'s elements beyond `allowed`.
std::string kept_pointer_text(std::string_view owner, const std::source_location& loop, os::page_access allowed);

/// Either the caller's memory, or zeroed memory that is taken on first use. Its address never changes.
class host_block : immovable {
 public:
  explicit host_block(std::size_t bytes) : bytes_(bytes) {}
  explicit host_block(borrowed_memory borrowed);
  ~host_block();

  /// Lifts any guard.
  std::byte* get();
  /// Null until it has memory.
  const std::byte* address() const { return start_; }
  std::size_t bytes() const { return bytes_; }
  /// The parts of get() that may be touched.
  row_layout rows() const { return is_borrowed() && !is_repacked() ? borrowed_.rows : row_layout::packed(bytes_); }

  bool is_borrowed() const { return borrowed_.start != nullptr; }
  bool is_file() const { return borrowed_.file != nullptr; }
  bool is_repacked() const { return borrowed_.repacked; }
  /// Hands a repacked copy's values to the owner. The next get() takes them again.
  void give_back();
  void allow_writes(const std::filesystem::path& file) {
    if (!borrowed_.writable) borrowed_.file->allow_writes(file);
    borrowed_.writable = true;
  }
  /// Returns once a file's changes are on disk.
  void save() const;

  void read_ahead(const std::byte* start, std::size_t bytes) const {
    if (borrowed_.file) os::mapped_file::read_ahead(start, bytes);
  }

  /// Not if its gaps are somebody else's, and not a file: the system would miss the device's writes.
  bool can_be_shared() const { return !borrowed_.rows.has_gaps() && !borrowed_.file; }
  /// Before the first get(): it is to share its pages with nothing else, as a driver pins whole pages.
  void prefer_own_pages() { own_pages_ = true; }
  /// Before the first get(): uses memory that somebody else will free.
  void use(std::byte* block, bool has_own_pages = false) { start_ = block, mapped_ = has_own_pages; }
  /// After use(): lifts any guard, and forgets that memory.
  void let_go() noexcept {
    lift_guard();
    use(nullptr);
  }

  /// Neither is borrowed.
  void swap(host_block& other) noexcept;

  bool overlaps(const void* start, std::size_t bytes) const;
  bool overlaps(const host_block& other) const;

  /// False for memory that cannot be guarded, as it shares its pages.
  bool allows_more_than(os::page_access allowed) const;
  /// Until the next get(), any other access stops the program with `message`. The `inner` blocks have pages of
  /// their own, and are guarded with it.
  void guard(os::page_access allowed, const std::string& message, std::span<const std::span<std::byte>> inner);
  /// The same, but the program goes on, and `message` is logged as an error when the guard ends.
  void watch(os::page_access allowed, std::string message);

 private:
  void allocate();
  void lift_guard() noexcept;

  std::size_t bytes_;
  borrowed_memory borrowed_;
  std::byte* start_ = nullptr;
  bool owned_ = false, own_pages_ = false;
  bool holds_rows_ = false;
  bool mapped_ = false;
  std::unique_ptr<os::page_guard> guard_;
  std::vector<std::unique_ptr<os::page_guard>> inner_guards_;
  std::string watch_message_;
};

}  // namespace par::detail
