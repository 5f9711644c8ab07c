// How the threads of a loop add keys to a table at once.
//
// A key takes the first entry on its path that is free. No entry is freed during a loop, so all the threads with one
// key agree on where it lies. The path is a window of slots, and then goes down a trie whose nodes come from a list
// that grows. So a full table slows a loop, but never stops it. table_growth.hpp empties the trie afterwards.
#pragma once

#include <par/config.hpp>
#include <par/detail/counters/raw_list.hpp>
#include <par/detail/maps/raw_table.hpp>
#include <par/intrinsics.hpp>

#include <atomic>
#include <cstdint>
#include <new>

namespace par::detail {

template <class Entry>
struct trie_node {
  Entry entry;
  /// Each is a node's place plus 1, or 0.
  record_unit links[4];
};

template <class Form, class Value>
struct table_filler {
  using table_type = raw_table<Form, Value>;
  using given = typename Form::given;
  using word = typename Form::word;
  using entry = typename table_type::entry;
  using node = trie_node<entry>;

  struct found {
    entry* at;
    bool is_new;
  };

  PAR_FN PAR_DETAIL_INLINE found find_or_add(const given& key) const {
    word own = Form::short_word(key);
    const std::uint64_t hash = table.hash_of(key);
    entry *const first = table.slots(), *const last = first + table.shape.capacity - 1;
    entry* at = first + table.home_of(hash);
    if (!Form::has_records && own == 0) at = table.entries(), own = 1;
    outcome result = outcome::other;
    for (auto left = static_cast<unsigned>(table.shape.window);; at = at != last ? at + 1 : first) {
      result = own != 0 ? try_short(*at, own, true) : try_record(*at, key, hash);
      if (result != outcome::other || --left == 0) break;
    }
    // Here a warp's lanes are together again, so the compiler makes one atomic of theirs.
    if (result == outcome::added) take_step<add>(table.header->filling.added[counter_number()].count, index_t{1});
    if (result == outcome::other) [[unlikely]]
      return find_or_add_in_trie(key, own, hash);
    return {result != outcome::refused ? at : spare_entry(), result == outcome::added};
  }

  table_type table{nullptr, {}, nullptr};
  raw_list nodes, records;

 private:
  enum class outcome : std::uint8_t { other, present, added, refused };

  PAR_FN PAR_DETAIL_INLINE entry* spare_entry() const { return table.entries() + 1; }

  PAR_FN PAR_DETAIL_INLINE found find_or_add_in_trie(const given& key, word own, std::uint64_t hash) const {
    fill_counts& counts = table.header->filling;
    record_unit* links = counts.root_links;
    for (std::uint64_t digits = hash; node* const next = child_at(links[digits % 4]);
         digits = digits >> 2 | digits << 62) {
      const outcome result = own != 0 ? try_short(next->entry, own, false) : try_record(next->entry, key, hash);
      if (result == outcome::refused) break;
      if (result == outcome::added) take_step<add>(counts.spilled_keys, index_t{1});
      if (result != outcome::other) return {&next->entry, result == outcome::added};
      links = next->links;
    }
    return {spare_entry(), false};
  }

  PAR_FN PAR_DETAIL_INLINE static unsigned counter_number() {
#if PAR_DETAIL_DEVICE_PASS
    return blockIdx.x % 32;
#else
    return static_cast<unsigned>(running_lane()) % 32;
#endif
  }

  /// What was written before a word was published can be read after this load of it.
  template <class Word>
  PAR_FN PAR_DETAIL_INLINE static Word load_published(Word& source) {
#if PAR_DETAIL_DEVICE_PASS
    return load_relaxed(source);
#else
    return std::atomic_ref(source).load(std::memory_order_acquire);
#endif
  }

  PAR_FN PAR_DETAIL_INLINE static outcome try_short(entry& at, word own, [[maybe_unused]] bool is_in_slot) {
#if PAR_DETAIL_DEVICE_PASS
    // A frequent key is then found in the nearest cache. A stale 0 only leads to the atomic. But that cache may have a
    // node's line from before the node was made.
    word seen = is_in_slot ? at.word : load_relaxed(at.word);
#else
    word seen = load_relaxed(at.word);
#endif
    if (seen == 0) {
      seen = compare_and_swap(at.word, word{0}, own);
      if (seen == 0) return outcome::added;
    }
    return seen == own ? outcome::present : outcome::other;
  }

  /// If `target` is 0, one thread sets it to `busy` and then to what `make()` gives. Returns its value after that. The
  /// maker goes round the loop once more, so that lanes which move in step never wait for one that has left it.
  template <class Make>
  PAR_FN PAR_DETAIL_INLINE static record_unit make_once(record_unit& target, record_unit busy, const Make& make) {
    for (;;) {
      const record_unit seen = load_published(target);
      if (seen != 0 && seen != busy) return seen;
      if (seen != 0 || compare_and_swap(target, record_unit{0}, busy) != 0) {
        par::nanosleep(100);
        continue;
      }
      const record_unit made = make();
#if PAR_DETAIL_DEVICE_PASS
      lanes::fence();
      atomicExch(&target, made);
#else
      std::atomic_ref(target).store(made, std::memory_order_release);
#endif
    }
  }

  /// The place of `count` new items that lie together, or -1 if memory has ended.
  template <class T>
  PAR_FN PAR_DETAIL_INLINE index_t take_room(const raw_list& list, index_t count) const {
    index_t place = 0;
    do {
      place = take_step<add>(*list.pushed, count);
    } while (place + count > end_of_segment(list, place));
    grow_to(list, place);
    if (room_at<T>(list, place) != nullptr) return place;
    take_step<replace>(table.header->filling.is_refused, record_unit{1});
    return -1;
  }

  PAR_FN PAR_DETAIL_INLINE bool would_be_refused(record_unit& target) const {
    return load_published(target) == 0 && load_relaxed(table.header->filling.is_refused) != 0;
  }

  PAR_FN PAR_DETAIL_INLINE outcome try_record([[maybe_unused]] entry& at, [[maybe_unused]] const given& key,
                                              [[maybe_unused]] std::uint64_t hash) const {
    if constexpr (Form::has_records) {
      const record_unit own = record_word::for_hash(hash);
      bool is_maker = false;
      record_unit seen = load_published(at.word);
      if (seen == 0 || seen == (own | record_word::busy)) {
        if (would_be_refused(at.word)) return outcome::refused;
        seen = make_once(at.word, own | record_word::busy, [&] {
          is_maker = true;
          const index_t place = take_room<record_unit>(records, Form::units(key));
          if (place >= 0) Form::store(key, room_at<record_unit>(records, place));
          return own | (static_cast<record_unit>(place) + 1);
        });
      }
      if (is_maker) return table_type::is_live(seen) ? outcome::added : outcome::refused;
      if ((seen & ~record_word::places) == own && table_type::is_live(seen) &&
          Form::template equals<true>(key, room_at<record_unit>(records, record_word::place_of(seen))))
        return outcome::present;
    }
    return outcome::other;
  }

  /// Null if memory has ended.
  PAR_FN PAR_DETAIL_INLINE node* child_at(record_unit& link) const {
    constexpr record_unit busy = ~record_unit{0}, missing = busy - 1;
    if (would_be_refused(link)) return nullptr;
    const record_unit seen = make_once(link, busy, [&] {
      const index_t place = take_room<node>(nodes, 1);
      if (place < 0) return missing;
      ::new (static_cast<void*>(room_at<node>(nodes, place))) node();
      return static_cast<record_unit>(place) + 1;
    });
    return seen != missing ? room_at<node>(nodes, static_cast<index_t>(seen) - 1) : nullptr;
  }
};

}  // namespace par::detail
