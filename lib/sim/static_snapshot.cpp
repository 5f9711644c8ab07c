#include "sim/static_snapshot.hpp"

#include "base/process.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace par::detail::sim {
namespace {

/// A trial compares a changed variable after every index, so a larger one would use up the trial's time.
constexpr std::size_t largest_variable = std::size_t{1} << 20;
/// One read takes the variables that lie this close together.
constexpr std::ptrdiff_t largest_gap = 4096;

bool is_of_interest(const os::static_variable& each) {
  const std::string& name = each.name;
  const bool is_of_a_library = name.starts_with('_') || name.starts_with('.') || name.starts_with("std::") ||
                               name.find("par::detail") != std::string::npos;
  // What the compiler makes is named as in "guard variable for x".
  return each.bytes <= largest_variable && !is_of_a_library && name.find(" for ") == std::string::npos;
}

const std::vector<os::static_variable>& variables_beside(const void* code) {
  auto& by_module = immortal<std::map<const void*, std::vector<os::static_variable>>>();
  const auto [known, is_new] = by_module.try_emplace(os::module_start(code));
  if (is_new)
    std::ranges::copy_if(os::static_variables_beside(code), std::back_inserter(known->second), is_of_interest);
  return known->second;
}

}  // namespace

static_snapshot::static_snapshot(const void* code) : variables_(variables_beside(code)), before_(read()) {}

std::vector<std::byte> static_snapshot::read() const {
  std::vector<std::byte> values, run;
  for (auto first = variables_.begin(); first != variables_.end();) {
    auto last = first;
    const std::byte* end = first->start;
    for (; last != variables_.end() && last->start - end <= largest_gap; ++last) {
      end = std::max<const std::byte*>(end, last->start + last->bytes);
    }
    const std::byte* const start = first->start;
    run.assign(end - start, std::byte{});
    os::peek(start, run);
    for (; first != last; ++first) {
      const auto own = std::span(run).subspan(first->start - start, first->bytes);
      values.insert(values.end(), own.begin(), own.end());
    }
  }
  return values;
}

std::vector<changed_variable> static_snapshot::changes() const {
  const std::vector<std::byte> now = read();
  std::vector<changed_variable> changed;
  std::size_t at = 0;
  for (const os::static_variable& each : variables_) {
    const auto before = std::span(before_).subspan(at, each.bytes);
    if (!std::ranges::equal(before, std::span(now).subspan(at, each.bytes))) {
      changed.push_back({each.name, each.start, {before.begin(), before.end()}});
    }
    at += each.bytes;
  }
  return changed;
}

}  // namespace par::detail::sim
