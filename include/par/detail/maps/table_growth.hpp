// How a map grows around a loop that fills it: the room that it makes for each piece, and the tidying afterwards.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/growth.hpp>
#include <par/detail/maps/table_filler.hpp>
#include <par/detail/maps/table_storage.hpp>

#include <algorithm>
#include <utility>

namespace par::detail {

/// The nodes that a trie has room for before it needs segments.
inline constexpr index_t first_trie_nodes = 1024;

/// `Argument` has the members `storage()`, `words`, `records`, `nodes` and `filler`.
template <class Form, class Value, class Argument, class Loops>
class table_growth final : public growth {
  using storage = table_storage<Form, Value>;
  using table = typename storage::table;
  using node = trie_node<typename table::entry>;

 public:
  table_growth(const Argument& of, const std::source_location& where)
      : growth("the map"), storage_(of.storage()), where_(where) {
    exclusive = reference_of(storage_.words);
    lists = {{reference_of(of.nodes), sizeof(node), first_trie_nodes}};
    if (Form::has_records) lists.push_back({reference_of(storage_.records), sizeof(record_unit), 0});
  }

  index_t prepare(const loop_progress& loop) override {
    if (loop.done == 0) header_ = storage_.header(), first_capacity_ = header_.shape.capacity;
    const auto spare_keys = static_cast<index_t>(loop.spare_bytes / sizeof(typename table::entry) / 2);
    index_t wanted_room = 0;
    if (loop.done == 0) {
      wanted_room = (std::min)({loop.left, loop.least_piece > 0 ? loop.least_piece : loop.left, spare_keys});
    } else if (indices_for(storage::room_in(header_)) < (std::min)(loop.left, loop.done)) {
      // A piece that is shorter than all before it would not be worth its launch.
      wanted_room = likely_new_keys(loop);
    }
    if (storage::room_in(header_) < wanted_room || header_.shape.capacity == 0)
      storage_.template rebuild<Loops>(
          header_, storage::capacity_for(header_.size + (std::max)(wanted_room, header_.size / 2)), where_);

    const index_t room = (std::max)(storage::room_in(header_), index_t{1});
    const index_t count = (std::min)(loop.left, loop.done == 0 ? room : (std::min)(indices_for(room), 256 * loop.done));
    const index_t units_each = header_.size > 0 ? header_.record_units / header_.size + 1 : Form::usual_units;
    if (storage_.reserve_records(header_, (std::min)(room, count) * units_each)) storage_.set_header(header_);
    if (Form::has_records) lists.back().capacity = header_.record_capacity;
    done_before_ = loop.done;
    has_counted_ = false;
    return count;
  }

  void attach(void* argument) const override {
    auto& bound = *static_cast<Argument*>(argument);
    auto* const header = reinterpret_cast<table_header*>(reference_of(bound.words).data);
    bound.filler.table = {header, header_.shape, nullptr};
    bound.filler.nodes = as_raw(lists.front(), reference_of(bound.nodes).data, &header->filling.nodes);
    if (Form::has_records)
      bound.filler.records = as_raw(lists.back(), reference_of(bound.records).data, &header->record_units);
  }

  void settle(const loop_progress& loop, bool are_whole) override {
    if (has_counted_) return;
    const index_t size_before = header_.size;
    table_header next = storage_.header();
    const fill_counts counts = std::exchange(next.filling, {});
    for (const auto& each : counts.added) next.size += each.count;
    if (Form::has_records) next.record_capacity = lists.back().capacity;
    if constexpr (Form::has_records) {
      if (!are_whole) bury_lost_keys(next);
    }
    storage_.set_header(header_ = next);
    has_counted_ = true;
    if (!are_whole) return;

    if (counts.spilled_keys > 0) empty_trie(counts);
    rate_ = static_cast<double>(header_.size - size_before) / static_cast<double>(loop.done - done_before_);
    mean_size_ = static_cast<double>(header_.size + size_before) / 2;
    if (loop.left > 0) return;
    // A guess may have been far too large, and the last piece may have overfilled it.
    constexpr index_t harmless_capacity = 1 << 21;
    const index_t fitting = (std::max)(storage::capacity_for(header_.size), first_capacity_);
    if (storage::room_in(header_) < 0 || header_.shape.capacity > (std::max)(2 * fitting, harmless_capacity))
      storage_.template rebuild<Loops>(header_, fitting, where_);
  }

 private:
  /// That many indices would add `keys`, at the rate of the last piece. The rate mostly falls.
  index_t indices_for(index_t keys) const {
    return static_cast<index_t>((std::min)(static_cast<double>(keys) / (std::max)(rate_, 1e-9), 1e18));
  }

  /// If the keys are drawn evenly, the share that were not new tells how many differ.
  index_t likely_new_keys(const loop_progress& loop) const {
    const auto size = static_cast<double>(header_.size);
    const double distinct = rate_ < 1 ? mean_size_ / (1 - rate_) : 1e18;
    return static_cast<index_t>(
               (std::min)({rate_ * static_cast<double>(loop.left), (std::max)(distinct - size, size), 31 * size})) +
           1;
  }

  void empty_trie(const fill_counts& counts) {
    if (storage::room_in(header_) < counts.spilled_keys)
      storage_.template rebuild<Loops>(header_, storage::capacity_for(header_.size + counts.spilled_keys), where_);
    Loops::run(counts.nodes,
               place_entries<table>{unsized<const record_unit>(lists.front().items), storage_.records,
                                    unsized<record_unit>(exclusive), header_.shape, 0, sizeof(node)},
               where_);
    header_ = storage_.header();
    header_.size += counts.spilled_keys;
    storage_.set_header(header_);
  }

  /// Once memory has ended: a key whose record was lost keeps its slot, so that the keys after it can still be found.
  void bury_lost_keys(table_header& next) const
    requires Form::has_records
  {
    const table whole = storage_.for_writing();
    next.record_units = (std::min)(next.record_units, next.record_capacity);
    next.size = next.dead = 0;
    for (index_t slot = 0; slot < next.shape.capacity; ++slot) {
      record_unit& word = whole.slots()[slot].word;
      if (record_word::is_one(word) && record_word::place_of(word) >= next.record_capacity)
        word &= ~record_word::places;
      if (word != 0) ++(table::is_live(word) ? next.size : next.dead);
    }
  }

  const storage storage_;
  const std::source_location where_;
  table_header header_{};
  index_t first_capacity_ = 0, done_before_ = 0;
  /// Of the last piece: the new keys for each index, and the table's size halfway.
  double rate_ = 1, mean_size_ = 0;
  bool has_counted_ = false;
};

}  // namespace par::detail
