// Memory that has another owner: the user's vector, or a file.
#include <par/file.hpp>

#include "support/scratch_file.hpp"
#include "support/support.hpp"

namespace handing_back {

struct bump {
  PAR_FN void operator()(int i, par::view<int> values) const { values[i] += 1; }
};

TEST_CASE("synchronize hands borrowed memory back, and the next loop sees the owner's writes") {
  std::vector<int> mine(5000);
  const auto borrowed = par::borrow(mine);
  par::for_each(mine.size(), bump{}, borrowed);
  par::synchronize();
  CHECK(mine[2500] == 1);
  mine[2500] = 10;
  const par::stream side;
  {
    const auto guard = par::use(side);
    par::for_each(mine.size(), bump{}, borrowed);
  }
  side.synchronize();
  CHECK((mine[2500] == 11 && mine[0] == 2));
}

TEST_CASE("a file that is mapped twice is one array, and synchronize brings it up to date") {
  const scratch_file file;
  file.write({0, 0, 0, 0});
  const auto one = par::map_file<int>(file.path), other = par::map_file<int>(file.path);
  par::for_each(par::range(0, 3), bump{}, one);
  par::for_each(par::range(2, 4), bump{}, other);
  par::synchronize();
  CHECK(file.read(0, 4) == std::vector{1, 1, 2, 1});
}

TEST_CASE("an empty vector is an argument like any other") {
  std::vector<int> none;
  CHECK(par::sum<par::index_t>(3, [] __device__(int, par::view<int> values) { return values.size() + 1; }, none) == 3);
  if (on_simulator()) CHECK_THROWS_WITH(par::for_each(1, bump{}, none), mentions("out of bounds"));
  CHECK_THROWS_WITH(par::for_each(1, bump{}, par::streamed(none)), mentions("has 0 rows"));
}

}  // namespace handing_back
