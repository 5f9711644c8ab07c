// What is kept between runs is safe to delete, corrupt or share.
#include "base/tuning_cache.hpp"

#include <limits>

#include "gpu/tuner.hpp"
#include "support/scratch_file.hpp"
#include "support/support.hpp"

#ifdef __linux__
#include <sys/resource.h>
#endif

namespace tuning_caches {

namespace fs = std::filesystem;
using numbers = std::vector<double>;

struct shelf {
  scratch_file place;

  par::detail::tuning_cache open(const std::string& build = "first") const {
    return par::detail::tuning_cache(par::detail::cache_file(place.path, "program", ".parspeeds", build));
  }
  void keep(const std::string& key, const numbers& entry) const {
    auto run = open();
    run.write(key, entry);
    run.save();
  }
  fs::path file() const { return *fs::directory_iterator(place.path); }
};

TEST_CASE("an entry comes back to the same build, if it has the right shape") {
  const shelf cache;
  cache.keep("loop", {1, 2});
  cache.keep("odd", {1, std::numeric_limits<double>::quiet_NaN()});
  CHECK(cache.open().find("loop", 2) == numbers{1, 2});
  CHECK(cache.open().find("loop", 3).empty());
  CHECK(cache.open().find("odd", 2).empty());
  CHECK(cache.open("second").find("loop", 2).empty());
}

TEST_CASE("runs that overlap keep each other's entries") {
  const shelf cache;
  auto slow = cache.open();
  cache.keep("quick", {1});
  slow.write("slow", {2});
  slow.save();
  CHECK(cache.open().find("quick", 1) == numbers{1});
  CHECK(cache.open().find("slow", 1) == numbers{2});
}

TEST_CASE("a file that is damaged anywhere, or gone, is started afresh") {
  const shelf cache;
  cache.keep("loop", {1, 2});
  const auto size = static_cast<std::streamoff>(fs::file_size(cache.file()));
  for (std::streamoff at = 0; at < size; ++at) {
    std::fstream(cache.file(), std::ios::in | std::ios::out | std::ios::binary).seekp(at) << '~';
    CHECK(cache.open().find("loop", 2).empty());
    cache.keep("loop", {1, 2});
    fs::resize_file(cache.file(), at);
    CHECK(cache.open().find("loop", 2).empty());
    cache.keep("loop", {1, 2});
  }
  fs::remove_all(cache.place.path);
  cache.keep("loop", {3, 4});
  CHECK(cache.open().find("loop", 2) == numbers{3, 4});
}

TEST_CASE("the tuner starts from an earlier run's plan, unless that is not on offer") {
  namespace gpu = par::detail::gpu;
  const shelf cache;
  const std::vector<gpu::stored_plan> plans{{0, 256}, {1, 256}, {1, 128}};
  cache.keep("loop", gpu::tuner::entry_of(plans[2]));
  auto later = cache.open();
  gpu::tuner taught(plans, later, "loop"), untaught({plans[0], plans[1]}, later, "loop");
  CHECK(taught.best() == plans[2]);
  CHECK_FALSE(taught.wanted_trial());
  CHECK(untaught.best() == plans[0]);
  CHECK(untaught.wanted_trial());
}

#ifdef __linux__
TEST_CASE("the cache keeps within the process's limit on files, and never lies under a relative path") {
  const shelf cache;
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit none{0, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &none);
  cache.keep("loop", {1});
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK((!fs::exists(cache.place.path) || fs::is_empty(cache.place.path)));

  setenv("PAR_CACHE", "1", 1), unsetenv("PAR_CACHE_DIR");
  setenv("XDG_CACHE_HOME", "relative", 1), setenv("HOME", "/home/someone", 1);
  CHECK(par::detail::cache_folder() == fs::path("/home/someone/.cache/par"));
  setenv("PAR_CACHE", "0", 1);
}
#endif

}  // namespace tuning_caches
