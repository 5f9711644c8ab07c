// What the checker cannot see by comparing bytes, it tries out in a copy of the process.
#include "sim/checker.hpp"
#include "sim/digest.hpp"
#include "sim/trial_budget.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace par::detail::sim {
namespace {

using outcome = os::trial_result::kind;
constexpr unsigned seconds_for_an_index = 2, seconds_for_a_launch = 60;

}  // namespace

// The index runs to its end with those bytes as they are now, and as they were before. If what it leaves differs, so
// does the result on a GPU.
void checker::try_members(watched_memory& memory, std::byte* address, const cell* cells, const access& wanted) {
  using enum timeline::relation;
  const auto is_contested = [&](const cell& use) {
    if ((use.block_uses & plain_write) == 0) return false;
    const timeline::relation relation = order.relation_to(use);
    return relation == other_thread || (relation == other_group && !memory.is_shared);
  };
  const std::span all(cells, wanted.element_size);
  const auto writer = std::ranges::find_if(all, is_contested);
  if (writer == all.end() || trial_ != trial_kind::none || mistake || !trial_budget::grants(member_doubts_)) return;

  std::byte* const former = memory.history->former_bytes() + (address - memory.start);
  const auto exchange_bytes = [&] {
    for (std::size_t byte = 0; byte < all.size(); ++byte) {
      if (is_contested(all[byte])) std::swap(address[byte], former[byte]);
    }
  };
  // The third shows that a difference is no accident, such as what lay in a struct's padding.
  std::array<os::trial_result, 3> results{};
  for (std::size_t round = 0; round < results.size(); ++round) {
    if (round == 1) exchange_bytes();
    results.at(round) = os::begin_trial(seconds_for_an_index);
    if (results.at(round).how == outcome::running) {
      trial_ = trial_kind::member;
      return;
    }
    if (round == 1) exchange_bytes();
    if (results.at(round).how != outcome::ended || (round == 1 && results[0] == results[1])) return;
  }
  if (results[0] != results[2]) return;
  note_mistake(race_text(name_of(memory, wanted), *writer, plain_read) + position());
  member_doubts_ = 0;
}

std::optional<int> checker::try_lenders() {
  if (trial_ != trial_kind::none || mistake || !trial_budget::grants(member_doubts_)) return {};
  std::array<os::trial_result, 3> results{};
  for (int round = 0; round < std::ssize(results); ++round) {
    results.at(round) = os::begin_trial(seconds_for_an_index);
    if (results.at(round).how == outcome::running) {
      trial_ = trial_kind::lending;
      return round % 2;
    }
    if (results.at(round).how != outcome::ended || (round == 1 && results[0] == results[1])) return {};
  }
  if (results[0] != results[2]) return {};
  note_mistake(
      "par: the members of a team bring different values to an inner loop: one has read an element that another had "
      "changed by then. Every member runs the code between inner loops, so read and change it in one t.once" +
      position());
  member_doubts_ = 0;
  return {};
}

void checker::end_member_trial() const {
  std::uint64_t digest = 1;
  for (const std::byte each : result) digest = mixed(digest, std::to_integer<unsigned>(each));
  for (const open_element& element : open_) {
    for (std::size_t byte = 0; byte < element.size; ++byte) {
      if (element.address[byte] == saved_[element.saved_at + byte]) continue;
      digest = mixed(mixed(digest, reinterpret_cast<std::uintptr_t>(element.address + byte)),
                     std::to_integer<unsigned>(element.address[byte]));
    }
  }
  os::end_trial(digest);
}

// Only this thread lives on in a trial, so whatever changes there is the body's doing.
const changed_variable* checker::find_contested(std::span<const changed_variable> changed) {
  if (changed.empty()) return nullptr;
  const os::trial_result verdict = os::begin_trial(seconds_for_an_index);
  if (verdict.how == outcome::running) {
    trial_ = trial_kind::variables;
    for (const changed_variable& each : changed) {
      std::ranges::copy(each.before, each.start);
      variables_.push_back({each.start, each.before, std::vector<cell>(each.before.size())});
    }
    try {
      rerun();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the arrays have changed since the real launch, so it may well fail
    }
    os::end_trial(0);
  }
  return verdict.how == outcome::ended && verdict.value != 0 ? &changed[verdict.value - 1] : nullptr;
}

void checker::settle_variables() {
  using enum timeline::relation;
  for (watched_variable& each : variables_) {
    if (each.has_atomics || std::memcmp(each.latest.data(), each.start, each.latest.size()) == 0) continue;
    for (std::size_t byte = 0; byte < each.latest.size(); ++byte) {
      if (std::exchange(each.latest[byte], each.start[byte]) == each.start[byte]) continue;
      const timeline::relation relation =
          order.relation_to(std::exchange(each.writers[byte], order.stamp(plain_write, plain_write)));
      if (relation == other_group || relation == other_thread) os::end_trial(&each - variables_.data() + 1);
    }
  }
}

// The launch runs again with another filler. If the old one still turns up, the body made it.
bool checker::stores_filler(filler sought) {
  if (sought == filler::shared && !shared_filler_tells_) return true;
  const os::trial_result verdict = os::begin_trial(seconds_for_a_launch);
  if (verdict.how == outcome::running) {
    trial_ = trial_kind::filler;
    sought_ = sought;
    for (const open_element& element : open_) *element.slot = element.earlier;
    open_.clear();
    for (const watched_memory& array : arrays) {
      // In an array that is all written, the word is the program's own.
      if (array.history->blank == unwritten::none || sought != filler::array) continue;
      for (std::size_t at = 0; at + sizeof sought <= array.history->bytes(); at += sizeof sought) {
        if (holds(array.start + at, sizeof sought, sought)) fill(array.start + at, sizeof sought, filler::in_trial);
      }
    }
    for (const suspect& stored : leaks_) fill(const_cast<std::byte*>(stored.address), stored.size, filler::in_trial);
    try {
      rerun();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it has not stored the word
    }
    os::end_trial(0);
  }
  if (verdict != os::trial_result{outcome::ended, 1}) return false;
  if (sought == filler::shared) shared_filler_tells_ = false;
  for (watched_memory& array : arrays) {
    if (sought == filler::array && array.may_change) array.history->blank = unwritten::none;
  }
  return true;
}

}  // namespace par::detail::sim
