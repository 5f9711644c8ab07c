#include "os/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace par::detail::os {
namespace {

[[noreturn]] void throw_code(int code) { throw std::system_error(code, std::generic_category()); }

class descriptor {
 public:
  descriptor(const std::filesystem::path& path, int flags) : number(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (number < 0) throw_code(errno);
  }
  ~descriptor() { close(number); }
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;

  const int number;
};

/// Returns 0, or the reason.
int reserve(const descriptor& file, off_t bytes) {
#ifdef __linux__
  if (fallocate(file.number, 0, 0, bytes) == 0) return 0;
  if (errno != EOPNOTSUPP && errno != ENOSYS && errno != EINTR) return errno;
#endif
  return ftruncate(file.number, bytes) == 0 ? 0 : errno;
}

}  // namespace

mapped_file::mapped_file(const std::filesystem::path& path, std::uint64_t offset, std::size_t bytes, bool writable)
    : lead_(offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE))), length_(lead_ + bytes) {
  const descriptor file(path, writable ? O_RDWR : O_RDONLY);
  void* const pages = mmap(nullptr, length_, writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file.number,
                           static_cast<off_t>(offset - lead_));
  if (pages == MAP_FAILED) throw_code(errno);
  pages_ = static_cast<std::byte*>(pages);
}

mapped_file::~mapped_file() { munmap(pages_, length_); }

void mapped_file::save() const {
  if (msync(pages_, length_, MS_SYNC) != 0) throw_code(errno);
}

void mapped_file::read_ahead(const std::byte* start, std::size_t bytes) noexcept {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  madvise(const_cast<std::byte*>(start) - lead, lead + bytes, MADV_WILLNEED);
}

void mapped_file::create(const std::filesystem::path& path, std::uint64_t bytes) {
  const descriptor file(path, O_RDWR | O_CREAT | O_EXCL);
  if (const int reason = bytes > 0 ? reserve(file, static_cast<off_t>(bytes)) : 0) {
    unlink(path.c_str());
    throw_code(reason);
  }
}

}  // namespace par::detail::os
