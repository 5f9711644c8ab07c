#include "os/mapped_file.hpp"
#include "os/os.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace par::detail::os {
namespace {

[[noreturn]] void throw_code(int code) { throw std::system_error(code, std::generic_category()); }

class descriptor : immovable {
 public:
  descriptor(const std::filesystem::path& path, int flags) : number(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (number < 0) throw_code(errno);
  }
  ~descriptor() { close(number); }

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
    : lead_(offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
      length_(lead_ + bytes),
      first_page_(offset - lead_) {
  map(path, writable);
}

void mapped_file::map(const std::filesystem::path& path, bool writable) {
  const descriptor file(path, writable ? O_RDWR : O_RDONLY);
  struct stat facts{};
  if (fstat(file.number, &facts) != 0) throw_code(errno);
  void* const pages =
      mmap(pages_, length_, writable ? PROT_READ | PROT_WRITE : PROT_READ,
           pages_ != nullptr ? MAP_SHARED | MAP_FIXED : MAP_SHARED, file.number, static_cast<off_t>(first_page_));
  if (pages == MAP_FAILED) throw_code(errno);
  pages_ = static_cast<std::byte*>(pages);
  identity_ = {facts.st_dev, facts.st_ino};
}

void mapped_file::allow_writes(const std::filesystem::path& path) { map(path, true); }

mapped_file::~mapped_file() { munmap(pages_, length_); }

void mapped_file::save() const {
  if (msync(pages_, length_, MS_SYNC) != 0) throw_code(errno);
}

void mapped_file::read_ahead(const std::byte* start, std::size_t bytes) noexcept {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  madvise(const_cast<std::byte*>(start) - lead, lead + bytes, MADV_WILLNEED);
}

void mapped_file::create(const std::filesystem::path& path, std::uint64_t bytes) {
  if (bytes > largest_file()) throw_code(EFBIG);
  const descriptor file(path, O_RDWR | O_CREAT | O_EXCL);
  if (const int reason = bytes > 0 ? reserve(file, static_cast<off_t>(bytes)) : 0) {
    unlink(path.c_str());
    throw_code(reason);
  }
}

}  // namespace par::detail::os
