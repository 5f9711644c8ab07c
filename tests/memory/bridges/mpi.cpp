// Every rank runs this, so checks must not stop one rank early.
#include <par/mpi.hpp>
// After the bridge, which has to compile alone.
#include <cmath>

#include "memory/kinds.hpp"

namespace with_mpi {

void shares_cover_the_space_once(const par::mpi::group& ranks) {
  for (const par::range whole : {par::range(0), par::range(2), par::range(100), par::range(50, -7, -3),
                                 par::range(5, 2), par::range(INT64_MAX - 9, INT64_MAX, 4)}) {
    const par::range mine = ranks.share(whole);
    CHECK(ranks.maximum(mine.size()) - ranks.minimum(mine.size()) <= 1);
    std::vector<par::index_t> indices(mine.size());
    for (par::index_t k = 0; k < mine.size(); ++k) indices[k] = mine[k];
    const auto all = ranks.gather(par::array(indices));
    CHECK(all.size() == (ranks.rank() == 0 ? whole.size() : 0));
    for (par::index_t k = 0; k < all.size(); ++k) CHECK(all[k] == whole[k]);
  }
  CHECK(ranks.share(par::ndrange(9, 4)) == par::ndrange(ranks.share(9), 4));
}

void reductions_span_the_ranks(const par::mpi::group& ranks) {
  CHECK(ranks.sum(par::sum<int>(ranks.share(101), [] __device__(int i) { return i; })) == 5050);
  CHECK(ranks.maximum(ranks.rank()) == ranks.size() - 1);
  CHECK(std::isnan(ranks.minimum(ranks.rank() == ranks.size() - 1 ? NAN : 1.0F)));
  const auto append_digit = [](int number, int digit) { return 10 * number + digit; };
  int in_rank_order = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) in_rank_order = append_digit(in_rank_order, rank + 1);
  CHECK(ranks.reduce(ranks.rank() + 1, append_digit) == in_rank_order);
}

void only_halos_move(const par::mpi::group& ranks, int depth, par::mpi::edges ends) {
  constexpr int height = 20, width = 5;
  const int me = ranks.rank(), last = ranks.size() - 1;
  const par::array<int, 2> u(height, width);
  par::for_each(u.shape(), [=] __device__(int y, int x) { u(y, x) = 100 * me + y; });
  const auto moved = transfers_of([&] { ranks.exchange_halos(u, depth, ends); });

  const bool ring = ends == par::mpi::edges::periodic, has_above = ring || me > 0, has_below = ring || me < last;
  const int halo_bytes = device_copies() ? (has_above + has_below) * depth * width * 4 : 0;
  CHECK(std::vector{moved.bytes_to_device, moved.bytes_to_host} == std::vector<std::int64_t>(2, halo_bytes));
  for (int y = 0; y < height; ++y) {
    int wanted = 100 * me + y;
    if (y < depth && has_above) wanted = 100 * (me > 0 ? me - 1 : last) + y + height - 2 * depth;
    if (y >= height - depth && has_below) wanted = 100 * (me < last ? me + 1 : 0) + y - height + 2 * depth;
    CHECK(u(y, width - 1) == wanted);
  }
}

TEST_CASE("ranks share a space, join their values and exchange halos") {
  CHECK_THAT(failure_of([] { par::mpi::group(); }), mentions("not running"));
  const par::mpi::session ranks;
  CHECK(par::current_device() == ranks.device());
  shares_cover_the_space_once(ranks);
  reductions_span_the_ranks(ranks);
  for (const auto ends : {par::mpi::edges::open, par::mpi::edges::periodic}) {
    for (const int depth : {1, 3}) only_halos_move(ranks, depth, ends);
    only_halos_move(par::mpi::group(MPI_COMM_SELF), 2, ends);
  }
  CHECK_THAT(failure_of([&] { ranks.exchange_halos(par::array<int, 2>(2, 4)); }), mentions("2 rows of rank"));
  const par::array<int, 2> uneven(3, ranks.rank() + 1);
  CHECK_THAT(failure_of([&] { ranks.gather(uneven); }), mentions("differ"));
  CHECK_THAT(failure_of([&] { ranks.exchange_halos(uneven, 1, par::mpi::edges::periodic); }),
             mentions("one size on every rank"));
}

}  // namespace with_mpi
