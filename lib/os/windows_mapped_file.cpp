#include "os/mapped_file.hpp"
#include "os/windows_api.hpp"

#include <memory>
#include <system_error>

namespace par::detail::os {
namespace {

[[noreturn]] void throw_code(DWORD code) { throw std::system_error(static_cast<int>(code), std::system_category()); }

struct file_closer {
  void operator()(HANDLE open) const { CloseHandle(open); }
};
using file_handle = std::unique_ptr<void, file_closer>;

file_handle open_handle(const std::filesystem::path& path, bool writable, DWORD disposition) {
  const HANDLE file = CreateFileW(path.c_str(), writable ? GENERIC_READ | GENERIC_WRITE : GENERIC_READ,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition,
                                  FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) throw_code(GetLastError());
  return file_handle(file);
}

std::size_t mapping_boundary() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwAllocationGranularity;
}

}  // namespace

mapped_file::mapped_file(const std::filesystem::path& path, std::uint64_t offset, std::size_t bytes, bool writable)
    : lead_(offset % mapping_boundary()), length_(lead_ + bytes), first_page_(offset - lead_) {
  map(path, writable);
}

void mapped_file::allow_writes(const std::filesystem::path& path) { map(path, true); }

void mapped_file::map(const std::filesystem::path& path, bool writable) {
  file_handle file = open_handle(path, writable, OPEN_EXISTING);
  BY_HANDLE_FILE_INFORMATION facts;
  if (!GetFileInformationByHandle(file.get(), &facts)) throw_code(GetLastError());
  identity_ = {facts.dwVolumeSerialNumber, std::uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow};
  const file_handle mapping(
      CreateFileMappingW(file.get(), nullptr, writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, nullptr));
  if (!mapping) throw_code(GetLastError());
  if (pages_ != nullptr) {
    UnmapViewOfFile(pages_);
    CloseHandle(std::exchange(file_, nullptr));
  }
  pages_ = static_cast<std::byte*>(MapViewOfFileEx(mapping.get(), writable ? FILE_MAP_WRITE : FILE_MAP_READ,
                                                   static_cast<DWORD>(first_page_ >> 32),
                                                   static_cast<DWORD>(first_page_), length_, pages_));
  if (pages_ == nullptr) throw_code(GetLastError());
  file_ = file.release();
}

mapped_file::~mapped_file() {
  UnmapViewOfFile(pages_);
  CloseHandle(file_);
}

void mapped_file::save() const {
  if (!FlushViewOfFile(pages_, length_) || !FlushFileBuffers(file_)) throw_code(GetLastError());
}

void mapped_file::read_ahead(const std::byte* start, std::size_t bytes) noexcept {
  WIN32_MEMORY_RANGE_ENTRY wanted{const_cast<std::byte*>(start), bytes};
  PrefetchVirtualMemory(GetCurrentProcess(), 1, &wanted, 0);
}

void mapped_file::create(const std::filesystem::path& path, std::uint64_t bytes) {
  file_handle file = open_handle(path, true, CREATE_NEW);
  LARGE_INTEGER end;
  end.QuadPart = static_cast<LONGLONG>(bytes);
  if (SetFilePointerEx(file.get(), end, nullptr, FILE_BEGIN) && SetEndOfFile(file.get())) return;
  const DWORD reason = GetLastError();
  file.reset();
  DeleteFileW(path.c_str());
  throw_code(reason);
}

}  // namespace par::detail::os
