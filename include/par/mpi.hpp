// One program on several ranks, over the MPI that the user links. That MPI need not know about GPUs.
#pragma once

#include <mpi.h>

#include <par/par.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstddef>
#include <exception>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace par {
namespace detail {

inline void check_mpi(int result, const char* doing) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  int length = 0;
  MPI_Error_string(result, cause.data(), &length);
  throw error(std::string("par: MPI failed while ") + doing + ": " + cause.data());
}

inline int mpi_count(index_t count) {
  if (count > INT_MAX) throw error("par: MPI cannot send " + std::to_string(count) + " at once; send it in parts");
  return static_cast<int>(count);
}

inline bool mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Starts MPI unless the program has, and ends what it started.
class mpi_lifetime : immovable {
 public:
  mpi_lifetime(int* argc, char*** argv) : owns_(!mpi_is_running()) {
    int provided = 0;
    if (owns_) check_mpi(MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided), "starting");
  }
  ~mpi_lifetime() {
    // After an error the other ranks may never arrive. A rank that leaves without this call ends the job.
    if (owns_ && std::uncaught_exceptions() == 0) MPI_Finalize();
  }

 private:
  bool owns_;
};

}  // namespace detail

namespace mpi {

/// Whether the first rank and the last are neighbours.
enum class edges : bool { open, periodic };

/// The ranks of a communicator. Every rank has to make it, and to call each member that exchanges values.
class group : detail::immovable {
 public:
  explicit group(MPI_Comm ranks = MPI_COMM_WORLD) {
    if (!detail::mpi_is_running()) throw error("par: MPI is not running; make a par::mpi::session, or call MPI_Init");
    // A communicator of its own keeps its messages apart from the program's.
    detail::check_mpi(MPI_Comm_dup(ranks, &ranks_), "making a group");
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    detail::check_mpi(MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine), "making a group");
    MPI_Comm_rank(machine, &rank_on_machine_);
    MPI_Comm_free(&machine);
  }
  ~group() {
    if (detail::mpi_is_running() && std::uncaught_exceptions() == 0) MPI_Comm_free(&ranks_);
  }

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// The ranks on one machine take its GPUs in turn. If the current device is no GPU, it is that one.
  par::device device() const {
    const par::device current = detail::definite_device();
    if (!current.is_gpu()) return current;
    std::vector<par::device> gpus = devices();
    const auto kind_of = [](const par::device& gpu) { return gpu.id().substr(0, gpu.id().find(':')); };
    std::erase_if(gpus, [&](const par::device& each) { return kind_of(each) != kind_of(current); });
    return gpus.at(static_cast<std::size_t>(rank_on_machine_) % gpus.size());
  }

  // This rank's part of a space. The parts are in rank order, and differ in size by one at most.

  range share(const range& whole) const {
    const auto start_of = [&](index_t rank) {
      return whole.size() / size_ * rank + (std::min)(rank, whole.size() % size_);
    };
    const index_t first = start_of(rank_), last = start_of(rank_ + 1);
    const auto index_at = [&](index_t position) { return position < whole.size() ? whole[position] : whole.last(); };
    return {index_at(first), index_at(last), whole.step()};
  }

  template <detail::integer Count>
  range share(Count count) const {
    return share(range(count));
  }

  /// Divides the first axis.
  template <int Rank>
  ndrange<Rank> share(const ndrange<Rank>& whole) const {
    return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      return ndrange<Rank>((Axes == 0 ? share(whole.axis(0)) : whole.axis(Axes))...);
    }(std::make_integer_sequence<int, Rank>{});
  }

  // One value from each rank's. They are joined in rank order, so every rank and every run gets the same bits.

  template <element T, class Operation>
  T reduce(const T& mine, const Operation& operation) const {
    static_assert(!detail::is_device_lambda<Operation>,
                  "par: ranks' values are joined on the host; leave __device__ out");
    const std::vector<T> all = from_each_rank(mine);
    return std::accumulate(all.begin() + 1, all.end(), all.front(), operation);
  }

  template <element T>
  T sum(const T& mine) const {
    return reduce(mine, detail::add{});
  }
  template <detail::number T>
  T minimum(T mine) const {
    return reduce(mine, detail::extreme<true>{});
  }
  template <detail::number T>
  T maximum(T mine) const {
    return reduce(mine, detail::extreme<false>{});
  }

  /// `rows` holds `depth` halo rows, then this rank's own, then `depth` more. Each halo gets the nearest own rows of
  /// the neighbour on that side, and no other row moves. At an open edge the outer halo stays as it is.
  template <class T, int Rank, bool Strided>
  void exchange_halos(const detail::array_base<T, Rank, Strided>& rows, index_t depth = 1,
                      edges ends = edges::open) const {
    static_assert(!std::is_const_v<T>, "par: the halos of a read-only array cannot be filled");
    const index_t height = rows.extent(0);
    if (depth < 1 || depth > height / 3) {
      throw error("par: halos of depth " + std::to_string(depth) + " do not fit the " + std::to_string(height) +
                  " rows of rank " + std::to_string(rank_) +
                  ". The depth is 1 or more, and a rank needs as many rows " +
                  "of its own between its two halos; use fewer ranks");
    }
    const auto band = [&](index_t first) { return rows.slice(first, first + depth); };
    const auto above = neighbour(-1, ends), below = neighbour(1, ends);
    shift(band(depth), above, band(height - depth), below);
    shift(band(height - 2 * depth), below, band(0), above);
  }

  /// Every rank's rows, one rank after another, on rank `root`. The others get an empty array.
  template <class T, int Rank, bool Strided>
  auto gather(const detail::array_base<T, Rank, Strided>& rows, int root = 0) const {
    std::vector<int> counts, starts;
    index_t total = 0;
    for (const ndrange<Rank>& shape : from_each_rank(rows.shape())) {
      if (with_rows(shape, 0) != with_rows(rows.shape(), 0)) {
        throw error("par: the ranks' arrays cannot be gathered, because they differ in more than their first axis");
      }
      starts.push_back(detail::mpi_count(total));
      counts.push_back(detail::mpi_count(shape[0]));
      total += shape[0];
    }
    const auto mine = rows.to_vector();
    auto all = par::empty<std::remove_const_t<T>>(with_rows(rows.shape(), rank_ == root ? total : 0));
    void* const target = all.data();
    // Counting in rows lets the whole pass 2 GiB.
    MPI_Datatype row = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(detail::mpi_count(detail::erase_rank(with_rows(rows.shape(), 1)).size() * index_t{sizeof(T)}),
                        MPI_BYTE, &row);
    MPI_Type_commit(&row);
    const int result =
        MPI_Gatherv(mine.data(), counts.at(rank_), row, target, counts.data(), starts.data(), row, root, ranks_);
    MPI_Type_free(&row);
    detail::check_mpi(result, "gathering rows");
    return all;
  }

 private:
  template <int Rank>
  static ndrange<Rank> with_rows(const ndrange<Rank>& shape, index_t rows) {
    return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      return ndrange<Rank>((Axes == 0 ? rows : shape[Axes])...);
    }(std::make_integer_sequence<int, Rank>{});
  }

  template <class T>
  std::vector<T> from_each_rank(const T& mine) const {
    std::vector<std::array<std::byte, sizeof(T)>> bytes(size_);
    detail::check_mpi(MPI_Allgather(&mine, sizeof(T), MPI_BYTE, bytes.data(), sizeof(T), MPI_BYTE, ranks_),
                      "joining the ranks' values");
    std::vector<T> all;
    all.reserve(bytes.size());
    for (const auto& each : bytes) all.push_back(std::bit_cast<T>(each));
    return all;
  }

  std::optional<int> neighbour(int step, edges ends) const {
    const int other = rank_ + step;
    if (ends == edges::open && (other < 0 || other >= size_)) return {};
    return (other + size_) % size_;
  }

  template <class T, int Rank>
  void shift(const view<T, Rank>& outgoing, std::optional<int> to, const view<T, Rank>& halo,
             std::optional<int> from) const {
    const auto count = static_cast<std::size_t>(halo.size());
    const int bytes = detail::mpi_count(halo.size() * index_t{sizeof(T)});
    const auto buffer = std::make_unique<T[]>(count);
    const std::span<T> values(buffer.get(), count);
    if (to) par::copy(outgoing, values);
    MPI_Status arrived;
    detail::check_mpi(MPI_Sendrecv_replace(values.data(), bytes, MPI_BYTE, to.value_or(MPI_PROC_NULL), 0,
                                           from.value_or(MPI_PROC_NULL), 0, ranks_, &arrived),
                      "exchanging halos, which need one size on every rank");
    if (!from) return;
    int received = 0;
    MPI_Get_count(&arrived, MPI_BYTE, &received);
    if (received != bytes) {
      throw error("par: rank " + std::to_string(*from) + " sent " + std::to_string(received) + " bytes for a halo of " +
                  std::to_string(bytes) + "; halos need one size on every rank");
    }
    par::copy(values, halo);
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 1, rank_on_machine_ = 0;
};

/// All the ranks, for main. While it lives MPI is running, and this thread's loops go to the rank's device.
class session : detail::mpi_lifetime, public group {
 public:
  session() : mpi_lifetime(nullptr, nullptr) {}
  session(int& argc, char**& argv) : mpi_lifetime(&argc, &argv) {}

 private:
  device_guard on_own_device_ = use(device());
};

}  // namespace mpi
}  // namespace par
