// A trial forks the process, which is slow, so a loop gets one only for its 1st, 2nd, 4th, 8th... suspicious access.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <source_location>
#include <tuple>

namespace par::detail::sim {

enum class doubt : std::uint8_t { host_pointer, struct_member, overwrite, static_variable };

class trial_budget {
 public:
  /// The doubts of that kind that the loop has raised. `body` tells apart the loops of one line.
  std::uint64_t& count_for(doubt kind, const void* body, const std::source_location& where) {
    return counts_[{kind, body, where.line()}];
  }
  static bool grants(std::uint64_t& count) { return std::has_single_bit(++count); }

 private:
  std::map<std::tuple<doubt, const void*, unsigned>, std::uint64_t> counts_;
};

}  // namespace par::detail::sim
