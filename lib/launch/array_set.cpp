#include "launch/array_set.hpp"

#include "base/text.hpp"
#include "device/thread_state.hpp"

namespace par::detail {

void array_set::clear() {
  arrays_.clear();
  members_.clear();
}

void array_set::add(binding& closure) {
  for (const use& each : closure.uses()) {
    if (each.array->bytes() == 0) continue;
    const bool covers_it = closure.overwrites(*each.array);
    const intent purpose = !each.writes ? intent::read : covers_it ? intent::overwrite : intent::write;
    members_.push_back({each.array, purpose});
  }
}

void array_set::seal() {
  std::ranges::sort(members_, {}, &member::array);
  for (const member& each : members_) {
    if (arrays_.empty() || arrays_.back() != each.array) {
      members_[arrays_.size()] = each;
      arrays_.push_back(each.array);
    } else if (intent& known = members_[arrays_.size() - 1].purpose; known != each.purpose) {
      known = intent::write;
    }
  }
  members_.resize(arrays_.size());
}

void array_set::open_on_host(const std::source_location& where) {
  try {
    // Those to be overwritten go last: their old values are given up, so nothing may throw after that.
    for (const bool overwriting : {false, true}) {
      for (std::size_t k = 0; k < arrays_.size(); ++k) {
        member& each = members_[k];
        if ((each.purpose == intent::overwrite) == overwriting) each.start = arrays_[k]->open_on_host(each.purpose);
      }
    }
  } catch (...) {
    rethrow_while(text("starting the loop at ", place_text(where)));
  }
}

void array_set::place(device_queue& on, const std::source_location& where) {
  placement together{arrays_};
  sources_.clear();
  for (std::size_t k = 0; k < arrays_.size(); ++k) {
    try {
      members_[k].copy = &arrays_[k]->place(on, members_[k].purpose, together);
      if (members_[k].purpose != intent::overwrite) sources_.add(arrays_[k]->sources());
      members_[k].start = members_[k].copy->data;
    } catch (...) {
      rethrow_while(text("moving ", arrays_[k]->describe(), " to ", on.device().facts.name, " for the loop at ",
                         place_text(where)));
    }
  }
}

void array_set::commit(device_queue& on, std::uint64_t first, bool succeeded) {
  on.note_sources(sources_);
  const mark use = on.advance();
  if (on.last_fallible() >= first) sources_.add(interval{&on, first, use.sequence});
  for (std::size_t k = 0; k < arrays_.size(); ++k) {
    replica& copy = *members_[k].copy;
    // Part of a failed launch may have run. A copy that was never filled must not take the place of the real one.
    const bool wrote = members_[k].purpose != intent::read && (succeeded || copy.current);
    arrays_[k]->commit(copy, use, wrote ? &sources_ : nullptr);
    profile::note_use(*arrays_[k]);
  }
  this_thread().note_use(on);
}

void array_set::address(binding& closure) const {
  for (use& each : closure.uses()) {
    const auto place = std::ranges::lower_bound(arrays_, each.array);
    const bool has_memory = place != arrays_.end() && *place == each.array;
    each.address = has_memory ? members_[place - arrays_.begin()].start + each.offset : nullptr;
    each.owner = nullptr;
  }
}

array_set::locked_scope::locked_scope(array_set& set) : locked(set) {
  for (allocation* const each : locked.arrays_) each->mutex.lock();
}

array_set::locked_scope::~locked_scope() {
  for (allocation* const each : locked.arrays_) each->mutex.unlock();
}

}  // namespace par::detail
