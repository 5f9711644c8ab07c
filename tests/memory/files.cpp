// Files as arrays.
#include <algorithm>
#include <filesystem>
#include <numeric>

#include "kinds.hpp"
#include "support/scratch_file.hpp"

namespace files {

namespace fs = std::filesystem;

void add_one(const par::view<int>& values) {
  par::for_each(values.size(), [=] __device__(par::index_t i) { values[i] += 1; });
}

TEST_CASE("results are in the file after flush(), and after the last handle") {
  const scratch_file file;
  file.write({1, 2, 3});
  {
    const auto values = par::map_file<int>(file.path);
    add_one(values);
    values.flush();
    CHECK(file.read(0, 3) == std::vector{2, 3, 4});
    add_one(values);
    values.set(0, 9);
  }
  CHECK(file.read(0, 3) == std::vector{9, 4, 5});
}

TEST_CASE("a new file starts as zeros that need no upload, and replaces nothing") {
  const scratch_file file;
  {
    const auto values = par::create_file<int>(file.path.string(), par::ndrange(2, 3));
    CHECK(transfers_of([&] { add(values, values); }).bytes_to_device == 0);
  }
  CHECK(fs::file_size(file.path) == 24);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::create_file<int>(file.path, 1)); }),
             mentions("my values.bin") && mentions("exists already"));
  CHECK(file.read(0, 6) == std::vector(6, 1));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::create_file<int>(file.path / "inside", 1)); }),
             mentions("inside") && mentions("folder"));
}

TEST_CASE("an empty file is an empty view") {
  const scratch_file file;
  CHECK(par::create_file<int>(file.path, 0).empty());
  const auto none = par::map_file<int>(file.path);
  add_one(none);
  none.flush();
  CHECK(none.empty());
}

TEST_CASE("a missing, odd-sized or read-only file is named, with the way out") {
  const scratch_file file;
  const auto names_it = mentions("my values.bin");
  CHECK_THAT(failure_of([&] { par::map_file<const int>(file.path); }), names_it && mentions("does not exist"));
  CHECK_THAT(failure_of([&] { par::map_file<const int>(file.path.parent_path()); }), mentions("is a folder"));
  file.write({1, 2, 3});
  CHECK_THAT(failure_of([&] { par::map_file<double>(file.path); }),
             names_it && mentions("12 bytes") && mentions("range(1)"));
  CHECK(par::map_file<double>(file.path, par::range(1)).size() == 1);
  for (const par::range outside : {par::range(2, 4), par::range(-1, 1), par::range(0, 3, 2), par::range(2, 1)}) {
    CHECK_THAT(failure_of([&] { par::map_file<int>(file.path, outside); }), names_it && mentions("holds 3 elements"));
  }

  fs::permissions(file.path, fs::perms::owner_read);
  CHECK_THAT(failure_of([&] { par::map_file<int>(file.path); }),
             names_it && mentions("read-only") && mentions("const"));
  {
    const auto values = par::map_file<const int>(file.path);
    CHECK(par::sum<int>(3, [=] __device__(int i) { return values[i]; }) == 6);
    values.flush();
  }
  fs::permissions(file.path, fs::perms::owner_all);
}

TEST_CASE("a file past the memory limit still gets its results") {
  const scratch_file file;
  std::vector<int> counts(5000);
  std::iota(counts.begin(), counts.end(), 0);
  file.write(counts);
  const memory_limit limit(4096);
  add_one(par::map_file<int>(file.path));
  std::iota(counts.begin(), counts.end(), 1);
  CHECK(file.read(0, 5000) == counts);
}

// Windows would fill the file with zeros, where others leave a hole.
#ifndef _WIN32
TEST_CASE("a file past 4 GiB is reached by element and by part") {
  const scratch_file file;
  constexpr par::index_t count = (par::index_t{1} << 30) + 1003;
  file.write({});
  fs::resize_file(file.path, count * sizeof(int));
  {
    const auto whole = par::map_file<int>(file.path);
    REQUIRE(whole.size() == count);
    whole[count - 1] = 41;
  }
  const auto moved = bytes_moved_by([&] { add_one(par::map_file<int>(file.path, par::range(count - 2, count))); });
  CHECK(moved <= 16);
  CHECK(file.read(count - 3, 3) == std::vector{0, 1, 42});
}
#endif

TEST_CASE("one loop covers a file past 2 GiB, inside the memory limit and past it", "[.][large_file]") {
  const scratch_file file;
  constexpr par::index_t count = (par::index_t{1} << 29) + 1003;
  add_one(par::create_file<int>(file.path, count));
  const memory_limit limit(std::size_t{1} << 30);
  add_one(par::map_file<int>(file.path));
  const auto values = par::map_file<const int>(file.path);
  CHECK(std::count(values.data(), values.data() + count, 2) == count);
}

}  // namespace files
