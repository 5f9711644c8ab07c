// The threads of a block that can exchange values without memory.
#pragma once

#include <par/config.hpp>
#include <par/detail/blocks/blocks.hpp>
#include <par/detail/device/instructions.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace par {

class thread;

/// A thread's warp. Every lane that has not returned must make the same shuffle, vote, match or sync.
class warp {
  using site = detail::call_site;
  using operation = detail::warp_operation;

 public:
  /// 32 or 64.
  PAR_FN PAR_DETAIL_INLINE int size() const {
#if PAR_DETAIL_DEVICE_PASS
    return detail::instruction::warp_size;
#else
    return self_->warp_size;
#endif
  }

  /// This thread's place in the warp.
  PAR_FN PAR_DETAIL_INLINE int lane() const {
#if PAR_DETAIL_DEVICE_PASS
    return detail::instruction::lane();
#else
    return static_cast<int>(thread_number_ % size());
#endif
  }

  /// The warp's place in the block.
  PAR_FN PAR_DETAIL_INLINE int index() const { return static_cast<int>(thread_number_ / size()); }
  /// The lanes before this one.
  PAR_FN PAR_DETAIL_INLINE lane_mask lanes_below() const { return (lane_mask{1} << lane()) - 1; }
  /// The same warp, where only these lanes take part: for use inside a branch.
  [[nodiscard]] PAR_FN PAR_DETAIL_INLINE warp only(lane_mask lanes) const { return {self_, thread_number_, lanes}; }

  /// The lanes that happen to make this call together, this one among them. It waits for no others, so lanes that took
  /// the same branch may get different answers.
  PAR_FN PAR_DETAIL_INLINE lane_mask active(site where = PAR_DETAIL_CALL_SITE) const {
    return meet(operation::active, 0, where);
  }

  /// A barrier for the warp, which orders its uses of memory too.
  PAR_FN PAR_DETAIL_INLINE void sync(site where = PAR_DETAIL_CALL_SITE) const { meet(operation::sync, 0, where); }

  /// The `value` of lane `from`.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE T shuffle(T value, int from, site where = PAR_DETAIL_CALL_SITE) const {
    return exchange<route::from>(value, from, from & (size() - 1), where);
  }
  /// The `value` of the lane `by` below. The lanes with none keep their own.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE T shuffle_up(T value, int by, site where = PAR_DETAIL_CALL_SITE) const {
    return exchange<route::up>(value, by, lane() - by, where);
  }
  /// The `value` of the lane `by` above. The lanes with none keep their own.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE T shuffle_down(T value, int by, site where = PAR_DETAIL_CALL_SITE) const {
    return exchange<route::down>(value, by, lane() + by, where);
  }
  /// The `value` of lane `lane() ^ bits`.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE T shuffle_xor(T value, int bits, site where = PAR_DETAIL_CALL_SITE) const {
    return exchange<route::across>(value, bits, lane() ^ bits, where);
  }

  /// The lanes whose vote is true.
  PAR_FN PAR_DETAIL_INLINE lane_mask ballot(bool vote, site where = PAR_DETAIL_CALL_SITE) const {
    return meet(operation::ballot, vote ? 1 : 0, where);
  }
  PAR_FN PAR_DETAIL_INLINE bool any(bool vote, site where = PAR_DETAIL_CALL_SITE) const {
    return ballot(vote, where) != 0;
  }
  PAR_FN PAR_DETAIL_INLINE bool all(bool vote, site where = PAR_DETAIL_CALL_SITE) const {
    return ballot(!vote, where) == 0;
  }

  /// The lanes whose `value` has the same bits as this one's.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE lane_mask match_any(T value, site where = PAR_DETAIL_CALL_SITE) const {
    static_assert(std::is_scalar_v<T> || std::has_unique_object_representations_v<T>,
                  "par: a match compares bits, so it takes a number, or a struct of integers without padding");
    lane_mask same = ~lane_mask{0};
    for (const std::uint32_t word : words_of<T>(value).each) same &= meet(operation::match, word, where);
    return same;
  }
  /// Whether every lane has the same `value`.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE bool match_all(T value, site where = PAR_DETAIL_CALL_SITE) const {
    const lane_mask same = match_any(value, where);
    return same == ballot(true, where);
  }

 private:
  friend class thread;
  enum class route : std::uint8_t { from, up, down, across };

  template <class T>
  struct words_of {
    PAR_FN PAR_DETAIL_INLINE explicit words_of(const T& value) { memcpy(each, &value, sizeof value); }
    std::uint32_t each[(sizeof(T) + 3) / 4] = {};
  };

  PAR_FN PAR_DETAIL_INLINE warp(detail::host_thread* self, unsigned thread_number, lane_mask lanes)
      : self_(self), thread_number_(thread_number), lanes_(lanes) {}

  PAR_FN PAR_DETAIL_INLINE lane_mask meet(operation kind, std::uint32_t word, [[maybe_unused]] site where) const {
#if PAR_DETAIL_DEVICE_PASS
    const auto among = static_cast<detail::instruction::lanes>(lanes_);
    if (kind == operation::active) return detail::instruction::active() & among;
    if (kind == operation::ballot) return detail::instruction::ballot(among, word != 0);
    if (kind == operation::match) return detail::instruction::match(among, word);
    detail::instruction::sync_warp(among);
    return 0;
#else
    return detail::meet_warp(*self_, kind, lanes_, word, 0, where);
#endif
  }

  /// A GPU takes the route and the distance, and the host the lane that they lead to.
  template <route Route>
  PAR_FN PAR_DETAIL_INLINE std::uint32_t exchange_word(std::uint32_t word, [[maybe_unused]] int distance,
                                                       [[maybe_unused]] int source, [[maybe_unused]] site where) const {
#if PAR_DETAIL_DEVICE_PASS
    const auto among = static_cast<detail::instruction::lanes>(lanes_);
    if (Route == route::from) return detail::instruction::shuffle(among, word, distance);
    if (Route == route::up) return detail::instruction::shuffle_up(among, word, distance);
    if (Route == route::down) return detail::instruction::shuffle_down(among, word, distance);
    return detail::instruction::shuffle_xor(among, word, distance);
#else
    return static_cast<std::uint32_t>(detail::meet_warp(*self_, operation::shuffle, lanes_, word, source, where));
#endif
  }

  template <route Route, class T>
  PAR_FN PAR_DETAIL_INLINE T exchange(T value, int distance, int source, site where) const {
    static_assert(std::is_trivially_copyable_v<T>, "par: a shuffle takes a number, or a plain struct");
    words_of<T> words(value);
    for (std::uint32_t& word : words.each) word = exchange_word<Route>(word, distance, source, where);
    memcpy(static_cast<void*>(&value), words.each, sizeof value);
    return value;
  }

  detail::host_thread* self_;
  unsigned thread_number_;
  lane_mask lanes_;
};

}  // namespace par
