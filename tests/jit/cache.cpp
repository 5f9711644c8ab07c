// The cache of compiled code on disk.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <par/jit.hpp>

#include "support/support.hpp"

namespace caching {

namespace fs = std::filesystem;

constexpr const char* source = "__global__ void f(int* a) { int idle; *a = 1; }";

/// An empty cache, for as long as it lives.
struct own_cache {
  const fs::path folder = fs::temp_directory_path() / ("Par cache " + std::to_string(getpid()));

  own_cache() {
    unsetenv("PAR_CACHE");
    setenv("PAR_CACHE_DIR", folder.c_str(), 1);
  }
  ~own_cache() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }
  own_cache(const own_cache&) = delete;
  own_cache& operator=(const own_cache&) = delete;

  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), fs::directory_iterator()}; }
};

inline bool hits(const std::string& text = source, par::jit::options how = {}) {
  if (how.architecture.empty()) how.architecture = "sm_90";
  return par::jit::compile(text, how).from_cache();
}

TEST_CASE("the cache is keyed on the source, the options and the target", "[cpu]") {
  const own_cache cache;
  CHECK_FALSE(hits());
  CHECK(hits());
  CHECK_THAT(par::jit::compile(source, {.architecture = "sm_90"}).log(), mentions("idle"));
  CHECK_FALSE(hits(std::string(source) + ' '));
  CHECK_FALSE(hits(source, {.flags = {"-DX"}}));
  CHECK_FALSE(hits(source, {.headers = {{"a.h", "1"}}}));
  CHECK_FALSE(hits(source, {.headers = {{"a.h", "2"}}}));
  CHECK_FALSE(hits(source, {.architecture = "sm_80"}));
  CHECK_FALSE(hits(source, {.cache = false}));
}

TEST_CASE("source that reads files is compiled each time", "[cpu]") {
  const own_cache cache;
  fs::create_directories(cache.folder);
  std::ofstream(cache.folder / "mine.h") << "\n";
  for (int time = 0; time < 2; ++time) {
    CHECK_FALSE(hits("#include <mine.h>", {.flags = {"-I" + cache.folder.string()}}));
    CHECK_FALSE(hits("#include \"" + (cache.folder / "mine.h").string() + '"'));
  }
}

TEST_CASE("a damaged or deleted entry is made again", "[cpu]") {
  const own_cache cache;
  hits();
  const fs::path entry = cache.files().at(0);
  const auto size = static_cast<std::streamoff>(fs::file_size(entry));
  for (const std::streamoff kept : {std::streamoff{0}, std::streamoff{3}, size - 1}) {
    fs::resize_file(entry, kept);
    CHECK_FALSE(hits());
    CHECK(hits());
  }
  std::fstream(entry, std::ios::in | std::ios::out | std::ios::binary).seekp(size / 2) << "damage";
  CHECK_FALSE(hits());
  fs::remove_all(cache.folder);
  CHECK_FALSE(hits());
  CHECK(hits());
}

TEST_CASE("a cache that cannot be written costs only time", "[cpu]") {
  const own_cache cache;
  // A file in the folder's place stops even the superuser.
  std::ofstream(cache.folder) << "mine";
  CHECK_FALSE(hits());
  CHECK_FALSE(hits());
  CHECK(fs::file_size(cache.folder) == 4);
}

TEST_CASE("processes can fill the cache at once", "[cpu]") {
  const own_cache cache;
  constexpr int processes = 4;
  for (int child = 0; child < processes; ++child) {
    if (fork() == 0) std::_Exit(failure_of([] { hits(); }).empty() && hits() ? 0 : 1);
  }
  for (int child = 0; child < processes; ++child) {
    int status = -1;
    wait(&status);
    CHECK(status == 0);
  }
  CHECK(cache.files().size() == 1);
}

}  // namespace caching
