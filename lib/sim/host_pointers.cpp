#include "sim/host_pointers.hpp"

#include "base/text.hpp"
#include "launch/overlap.hpp"
#include "os/modules.hpp"
#include "os/os.hpp"
#include "sim/machine.hpp"

#include <algorithm>
#include <cstring>

namespace par::detail::sim {
namespace {

/// A body that follows a pointer at all is likely to do so at once.
constexpr unsigned seconds_for_a_fault = 2;

std::uintptr_t word_value(const std::byte* word) {
  std::uintptr_t value = 0;
  std::memcpy(&value, word, word_bytes);
  return value;
}

class host_addresses {
 public:
  explicit host_addresses(machine& on) : on_(on) {}

  bool holds_one(const std::byte* word) {
    const std::uintptr_t value = word_value(word);
    if (!could_be_address(value)) return false;
    if (spans_.empty()) spans_ = os::readable_memory();
    const auto span = std::ranges::lower_bound(spans_, value, {}, &os::address_span::end);
    return span != spans_.end() && span->begin <= value && !on_.owns(reinterpret_cast<const void*>(value));
  }

 private:
  machine& on_;
  std::vector<os::address_span> spans_;
};

/// Nothing where no trial can tell.
std::optional<bool> follows_any(checker& checks, const std::vector<std::byte*>& words) {
  using outcome = os::trial_result::kind;
  if (words.empty()) return false;
  // Each word keeps its lower half, which may be a member of its own, beside padding.
  constexpr std::uint64_t half = std::uint64_t{1} << 32, room = 4 * half;
  const std::uintptr_t forbidden = os::forbid_addresses(room);
  if (forbidden == 0) return {};
  const os::trial_result verdict = os::begin_trial(seconds_for_a_fault);
  if (verdict.how == outcome::running) {
    for (std::byte* const word : words) {
      const std::uintptr_t nowhere = (forbidden / half + 2) * half + word_value(word) % half;
      std::memcpy(word, &nowhere, word_bytes);
    }
    checks.trials.stop_judging();
    try {
      checks.trials.rerun();
    } catch (...) {  // NOLINT(bugprone-empty-catch): only a fault counts
    }
    os::end_trial(0);
  }
  os::unmap(reinterpret_cast<void*>(forbidden), room);
  if (verdict.how == outcome::impossible) return {};
  return verdict.how == outcome::faulted && verdict.value - forbidden < room;
}

/// nvcc's wrapper runs a PAR_FN lambda from a second copy of its captures, on the heap, which a word of the wrapper
/// points to. Adds the words there that repeat the first `count` of `words`.
void add_heap_copies(const std::byte* bound_word, const std::byte* original_word, std::size_t bytes, std::size_t count,
                     int depth, std::vector<std::byte*>& words) {
  const std::uintptr_t bound = word_value(bound_word), original = word_value(original_word);
  if (depth == 0 || bound == original || !could_be_address(bound) || !could_be_address(original)) return;
  std::vector<std::byte> own(bytes), first(bytes);
  auto* const start = reinterpret_cast<std::byte*>(bound);
  if (!os::peek(start, own) || !os::peek(reinterpret_cast<const std::byte*>(original), first)) return;
  for (std::size_t at = 0; at + word_bytes <= bytes; at += word_bytes) {
    const std::uintptr_t value = word_value(&own[at]);
    const auto has_it = [&](const std::byte* word) { return word_value(word) == value; };
    if (value != word_value(&first[at])) {
      add_heap_copies(&own[at], &first[at], bytes, count, depth - 1, words);
    } else if (std::ranges::any_of(std::span(words).first(count), has_it)) {
      words.push_back(start + at);
    }
  }
}

}  // namespace

std::vector<std::byte*> captured_addresses(binding& closure, std::byte* bound) {
  const closure_type& type = closure.what().body->closure;
  const auto* const original = static_cast<const std::byte*>(closure.what().closure);
  const word_knowledge known = type.words(bound);
  std::vector<std::byte*> words;
  for (std::size_t byte = 0; byte + word_bytes <= type.size; byte += word_bytes) {
    // A word that changes in a copy belongs to a handle, or to nvcc's wrapper of a lambda.
    const std::uintptr_t value = word_value(bound + byte);
    if (!known.is_harmless(byte) && could_be_address(value) && value == word_value(original + byte)) {
      words.push_back(bound + byte);
    }
  }
  if (words.empty() || closure.what().body->toolchain == nullptr) return words;
  const word_set of_handles = closure.handle_words();
  constexpr int deepest_lambda = 2;
  const std::size_t count = words.size();
  for (std::size_t byte = 0; byte + word_bytes <= type.size; byte += word_bytes) {
    if (!of_handles.has(byte)) add_heap_copies(bound + byte, original + byte, type.size, count, deepest_lambda, words);
  }
  return words;
}

std::optional<std::string> find_host_pointer(machine& on, checker& checks, const std::vector<std::byte*>& captured,
                                             const std::vector<std::byte*>& in_objects,
                                             const std::vector<std::byte*>& in_graph) {
  host_addresses host(on);
  std::vector<std::byte*> words = captured;
  std::erase_if(words, [&](const std::byte* word) { return !host.holds_one(word); });
  // With no trial, an address that is too large for a count has to do.
  const auto is_large = [](const std::byte* word) { return word_value(word) >> 32 != 0; };
  if (follows_any(checks, words).value_or(std::ranges::any_of(words, is_large))) {
    return "par: the body follows a pointer to host memory, or uses a variable that it captured by reference, which a "
           "GPU cannot do. Capture values with [=] or [*this]; get a total from par::sum; pass a vector itself as an "
           "argument, or use par::borrow(pointer, count); make a std::shared_ptr a par::shared_ptr";
  }
  const auto follows_host = [&](const std::vector<std::byte*>& suspects) {
    words = suspects;
    std::erase_if(words, [&](const std::byte* word) { return !host.holds_one(word); });
    return follows_any(checks, words).value_or(false);
  };
  if (follows_host(in_objects)) {
    return "par: the body follows a std::vector, a string, a pointer or a virtual function of an object that it gets "
           "by reference, which a GPU cannot do. Make that member a par::vector or a par::shared_ptr; for virtual "
           "calls, keep the object in a par::shared_ptr";
  }
  if (follows_host(in_graph)) {
    return "par: the body follows a std::shared_ptr, a plain pointer, a std::vector or a string of an object behind a "
           "par::shared_ptr, which a GPU cannot do. Make that member a par::shared_ptr or a par::vector";
  }
  for (const watched_memory& array : checks.arrays) {
    words.clear();
    for (std::size_t at = 0; array.has_pointers && at + word_bytes <= array.history->bytes(); at += word_bytes) {
      if (host.holds_one(array.start + at)) words.push_back(array.start + at);
    }
    if (!follows_any(checks, words).value_or(false)) continue;
    return text("par: the body follows a pointer to host memory that it read from ", array.noun(),
                ", which a GPU cannot do. Keep par::shared_ptrs in a par::vector, or link the elements by index");
  }
  return {};
}

}  // namespace par::detail::sim
