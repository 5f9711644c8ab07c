// One program's arrays, and its contest. par's version and the peers' are written apart, and have to agree.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "harness/contest.hpp"
#include "programs/peers.hpp"

namespace programs {

inline void scatter_values(const par::view<double>& values, std::uint64_t seed) {
  par::for_each(values.size(), [=] __device__(int i) { values[i] = 0.1 + par::rng(seed, i).uniform(); });
}

inline bool agree(const par::view<const double>& found, const par::view<const double>& wanted) {
  return par::all_of(found.size(), [=]
                     __device__(int i) { return std::abs(found[i] - wanted[i]) <= 1e-9 * (1 + std::abs(wanted[i])); });
}

class trial {
 public:
  trial(std::string work, int size) : size(size), work_(std::move(work)) {}

  /// An array of values from 0.1 to 1.1, which is compared after a run.
  template <class... Extents>
  auto array(Extents... extents) {
    par::array<double, sizeof...(Extents)> made(extents...);
    arrays_.push_back(made.flat());
    scatter(arrays_.size() - 1);
    return made;
  }

  /// The side of a square or a cube of about `size` elements.
  int side(int axes) const { return static_cast<int>(std::lround(std::pow(size, 1.0 / axes))); }

  /// `passes` is how many times `size` doubles a run has to read and write. `with_peer` takes a peer.
  template <class WithPeer>
  void run(double passes, const bench::action& with_par, const WithPeer& with_peer) {
    const auto by_first_peer = [&] { with_peer(first_peer{}); };
    start_afresh(by_first_peer);
    const double wanted_result = published ? *published : result;
    std::vector<par::array<double>> wanted;
    wanted.reserve(arrays_.size());
    for (const auto& each : arrays_) wanted.push_back(each.clone());

    const auto is_right = [&](const bench::action& once) {
      start_afresh(once);
      bool same = std::abs(result - wanted_result) <= tolerance * std::abs(wanted_result);
      for (std::size_t k = 0; k < wanted.size(); ++k) same &= agree(arrays_[k], wanted[k]);
      return same;
    };
    if (is_right([] {})) throw std::logic_error(work_ + " passes its check without running");

    bench::contest contest(work_, size, passes * size * sizeof(double), wait_for_peers);
    contest.let_pools_rest();
    contest.enter("par", with_par, is_right);
    if (as_one_loop) contest.enter("par, one loop", as_one_loop, is_right);
    for_each_peer([&](auto peer) { contest.enter(peer.name, [=, &with_peer] { with_peer(peer); }, is_right); });
    contest.run();
  }

  const int size;
  /// The first thing that one would write, where the manual advises another form.
  bench::action as_one_loop;
  /// For a program that gives a number: what it gave, what it should, and how closely.
  double result = 0;
  std::optional<double> published;
  double tolerance = 1e-10;

 private:
  void scatter(std::size_t which) const { scatter_values(arrays_[which], which); }

  void start_afresh(const bench::action& once) {
    result = 0;
    for (std::size_t which = 0; which < arrays_.size(); ++which) scatter(which);
    wait_for_peers();
    once();
    wait_for_peers();
  }

  std::string work_;
  std::vector<par::view<double>> arrays_;
};

/// The peers' way to bring a sum home.
template <class Body>
auto summing(trial& t, const Body& body) {
  const par::array<double> total(1);
  return [&t, body, total, place = raw(total)](auto peer) {
    peer.sum_into(place, t.size, body);
    t.result = fetch(place);
  };
}

/// The peers' way to run a program of one loop.
template <class Space, class Body>
auto looping(const Space& space, const Body& body) {
  return [=](auto peer) { peer.each(space, body); };
}

}  // namespace programs
