#include "base/settings.hpp"

#include "base/text.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <locale>
#include <sstream>

namespace par::detail::settings {
namespace {

std::optional<double> unit_bytes(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const auto power = std::string_view("kmgt").find(unit.front());
  const auto rest = unit.substr(1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "ib" && rest != "i")) return {};
  return std::pow(rest == "b" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
}

}  // namespace

std::optional<std::string> read(const char* variable) {
  const char* const raw = std::getenv(variable);
  std::string value;
  for (const char letter : std::string_view(raw != nullptr ? raw : "")) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isspace(code) == 0) value += static_cast<char>(std::tolower(code));
  }
  if (value.empty()) return {};
  return value;
}

std::optional<std::string> read_path(const char* variable) {
  if (!read(variable)) return {};
  constexpr const char* spaces = " \t\r\n\v\f";
  const char* const raw = std::getenv(variable);
  const std::string value = raw != nullptr ? raw : "";
  return value.substr(0, value.find_last_not_of(spaces) + 1).erase(0, value.find_first_not_of(spaces));
}

void refuse_value(const char* variable, std::string_view good_values) {
  const char* const raw = std::getenv(variable);
  throw error(text("par: ", variable, " is \"", raw != nullptr ? raw : "", "\"; set it to ", good_values));
}

bool read_flag(const char* variable, bool fallback) {
  const auto value = read(variable);
  if (!value) return fallback;
  if (value == "1" || value == "on" || value == "true" || value == "yes") return true;
  if (value == "0" || value == "off" || value == "false" || value == "no") return false;
  refuse_value(variable, "1, on, true or yes, or to 0, off, false or no");
}

std::optional<long long> read_number(const char* variable, long long lowest, long long highest) {
  const auto value = read(variable);
  if (!value) return {};
  long long number = 0;
  const char* const end = value->data() + value->size();
  const auto [stop, problem] = std::from_chars(value->data(), end, number);
  if (problem != std::errc{} || stop != end || number < lowest || number > highest) {
    refuse_value(variable, text("a whole number from ", lowest, " to ", highest));
  }
  return number;
}

std::optional<std::size_t> read_choice(const char* variable, std::span<const std::string_view> choices) {
  const auto value = read(variable);
  if (!value) return {};
  const auto found = std::ranges::find(choices, *value);
  if (found != choices.end()) return found - choices.begin();
  std::string list;
  for (const auto choice : choices) list += text(list.empty() ? "one of " : ", ", choice);
  refuse_value(variable, list);
}

std::optional<std::size_t> read_size(const char* variable) {
  const auto value = read(variable);
  if (!value) return {};
  // Only libc++ 20 has from_chars for fractions.
  const std::size_t digits = std::min(value->find_first_not_of("0123456789."), value->size());
  std::istringstream number(value->substr(0, digits));
  number.imbue(std::locale::classic());
  double amount = 0;
  const auto unit = unit_bytes(std::string_view(*value).substr(digits));
  if (!(number >> amount) || !number.eof() || !unit) {
    refuse_value(variable, "a size such as 512M, 2GiB or 1.5GB");
  }
  return amount * *unit >= 0x1p63 ? SIZE_MAX : static_cast<std::size_t>(amount * *unit);
}

}  // namespace par::detail::settings
