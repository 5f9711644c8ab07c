#include "sim/trials.hpp"

#include "base/aligned_room.hpp"
#include "sim/checker.hpp"
#include "sim/trial_budget.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace par::detail::sim {
namespace {

using outcome = os::trial_result::kind;
constexpr unsigned seconds_for_an_index = 2, seconds_for_a_launch = 60;
/// A longer number may end in padding.
constexpr std::size_t longest_plain_number = 8;

}  // namespace

std::optional<int> trials::compare(kind trial, const std::function<void()>& toggle,
                                   const std::function<std::string()>& describe) {
  if (is_running() || checks_.mistake || !trial_budget::grants(member_doubts_)) return {};
  // The third round shows that a difference is no accident, such as what lay in a struct's padding.
  std::array<os::trial_result, 3> results{};
  for (int round = 0; round < std::ssize(results); ++round) {
    if (round == 1) toggle();
    results.at(round) = os::begin_trial(seconds_for_an_index);
    if (results.at(round).how == outcome::running) return kind_ = trial, round;
    if (round == 1) toggle();
    if (results.at(round).how != outcome::ended || (round == 1 && results[0] == results[1])) return {};
  }
  if (results[0] != results[2]) return {};
  checks_.note_mistake(describe() + checks_.position());
  member_doubts_ = 0;
  return {};
}

// The index runs to its end with those bytes as they are now, and as they were before. If what it leaves differs, so
// does the result on a GPU.
void trials::try_members(watched_memory& memory, std::byte* address, const cell* cells, const access& wanted) {
  using enum timeline::relation;
  const auto is_contested = [&](const cell& use) {
    if ((use.block_uses & plain_write) == 0) return false;
    const timeline::relation relation = checks_.order.relation_to(use);
    return relation == other_thread || (relation == other_group && !memory.is_shared);
  };
  const std::span all(cells, wanted.element_size);
  const auto writer = std::ranges::find_if(all, is_contested);
  if (writer == all.end()) return;

  std::byte* const former = memory.history->former_bytes() + (address - memory.start);
  const auto exchange_bytes = [&] {
    for (std::size_t byte = 0; byte < all.size(); ++byte) {
      if (is_contested(all[byte])) std::swap(address[byte], former[byte]);
    }
  };
  compare(kind::member, exchange_bytes,
          [&] { return checks_.race_text(checker::name_of(memory, wanted), *writer, plain_read); });
}

std::optional<int> trials::try_lenders() {
  const auto round = compare(
      kind::lending, [] {},
      [] {
        return "par: the members of a team bring different values to an inner loop: one has read an element that "
               "another had changed by then. Every member runs the code between inner loops, so read and change it in "
               "one t.once";
      });
  return round ? std::optional(*round % 2) : std::nullopt;
}

void trials::rerun_or_end() const try { rerun(); } catch (...) {
  os::end_trial(0);
}

os::trial_result trials::digest_after(const std::function<void()>& prepare, std::span<const std::byte> elements,
                                      std::size_t size) {
  const os::trial_result verdict = os::begin_trial(seconds_for_a_launch);
  if (verdict.how != outcome::running) return verdict;
  kind_ = kind::overwriting;
  prepare();
  rerun_or_end();
  // Padding keeps its old bytes, and no element starts with it.
  for (std::size_t at = 0; at < elements.size(); at += size) add_to_digest(elements.subspan(at, 1));
  end_with_digest();
}

void trials::note_atomic(const std::byte* address) {
  for (watched_variable& each : variables_)
    each.has_atomics |= address >= each.start && address < each.start + each.latest.size();
}

void trials::note_element(const used_element& element, bool is_shared, bool has_changed) {
  if ((kind_ == kind::overwriting || kind_ == kind::lending) && !is_shared) used_.push_back(element);
  if (kind_ == kind::filler && has_changed && holds(element.address, element.size, sought_)) os::end_trial(1);
}

void trials::settle() {
  if (kind_ == kind::member) end_member_trial();
  if (kind_ == kind::variables) settle_variables();
}

void trials::end_index() {
  if (kind_ == kind::lending) end_with_digest();
}

void trials::end_launch() const {
  if (kind_ == kind::member || kind_ == kind::lending) os::end_trial(0);
}

void trials::add_to_digest(std::span<const std::byte> bytes) {
  for (const std::byte each : bytes) digest_ = mixed(digest_, std::to_integer<unsigned>(each));
}

void trials::note_result() {
  // Its type is not known here, and only its first byte is sure not to be padding.
  if (kind_ == kind::overwriting) add_to_digest(checks_.result.first(std::min<std::size_t>(checks_.result.size(), 1)));
}

void trials::end_with_digest() {
  for (const used_element& each : used_) {
    if (each.mark_value_bits == nullptr) {
      add_to_digest({each.address, each.scalar ? std::min(each.size, longest_plain_number) : 1});
      continue;
    }
    const aligned_room bits(1, each.size);
    each.mark_value_bits(bits.at(0));
    for (std::size_t byte = 0; byte < each.size; ++byte) bits.at(0)[byte] &= each.address[byte];
    add_to_digest({bits.at(0), each.size});
  }
  os::end_trial(digest_);
}

void trials::end_member_trial() {
  add_to_digest(checks_.result);
  for (const checker::open_element& element : checks_.open_) {
    for (std::size_t byte = 0; byte < element.size; ++byte) {
      if (element.address[byte] == checks_.saved_[element.saved_at + byte]) continue;
      digest_ = mixed(mixed(digest_, reinterpret_cast<std::uintptr_t>(element.address + byte)),
                      std::to_integer<unsigned>(element.address[byte]));
    }
  }
  os::end_trial(digest_);
}

// Only this thread lives on in a trial, so whatever changes there is the body's doing.
const changed_variable* trials::find_contested(std::span<const changed_variable> changed) {
  if (changed.empty()) return nullptr;
  const os::trial_result verdict = os::begin_trial(seconds_for_an_index);
  if (verdict.how == outcome::running) {
    kind_ = kind::variables;
    for (const changed_variable& each : changed) {
      std::ranges::copy(each.before, each.start);
      variables_.push_back({each.start, each.before, std::vector<cell>(each.before.size())});
    }
    rerun_or_end();
    os::end_trial(0);
  }
  return verdict.how == outcome::ended && verdict.value != 0 ? &changed[verdict.value - 1] : nullptr;
}

void trials::settle_variables() {
  using enum timeline::relation;
  for (watched_variable& each : variables_) {
    if (each.has_atomics || std::memcmp(each.latest.data(), each.start, each.latest.size()) == 0) continue;
    for (std::size_t byte = 0; byte < each.latest.size(); ++byte) {
      if (std::exchange(each.latest[byte], each.start[byte]) == each.start[byte]) continue;
      const timeline::relation relation =
          checks_.order.relation_to(std::exchange(each.writers[byte], checks_.order.stamp(plain_write, plain_write)));
      if (relation == other_group || relation == other_thread) os::end_trial(&each - variables_.data() + 1);
    }
  }
}

// The launch runs again with another filler. If the old one still turns up, the body made it.
bool trials::stores_filler(filler sought) {
  if (sought == filler::shared && !shared_filler_tells_) return true;
  const os::trial_result verdict = os::begin_trial(seconds_for_a_launch);
  if (verdict.how == outcome::running) {
    kind_ = kind::filler;
    sought_ = sought;
    for (const checker::open_element& element : checks_.open_) *element.slot = element.earlier;
    checks_.open_.clear();
    for (const watched_memory& array : checks_.arrays) {
      // In an array that is all written, the word is the program's own.
      if (array.history->blank == unwritten::none || sought != filler::array) continue;
      for (std::size_t at = 0; at + sizeof sought <= array.history->bytes(); at += sizeof sought) {
        if (holds(array.start + at, sizeof sought, sought)) fill(array.start + at, sizeof sought, filler::in_trial);
      }
    }
    for (const checker::suspect& stored : checks_.leaks_)
      fill(const_cast<std::byte*>(stored.address), stored.size, filler::in_trial);
    rerun_or_end();
    os::end_trial(0);
  }
  if (verdict != os::trial_result{outcome::ended, 1}) return false;
  if (sought == filler::shared) shared_filler_tells_ = false;
  for (watched_memory& array : checks_.arrays) {
    if (sought == filler::array && array.may_change) array.history->blank = unwritten::none;
  }
  return true;
}

}  // namespace par::detail::sim
