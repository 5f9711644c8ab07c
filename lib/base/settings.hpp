// The PAR_ environment variables. Each is read once, ignoring case and stray spaces. A bad value throws.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace par::detail::settings {

/// Lower case, without spaces. Nothing if the variable is unset or blank.
std::optional<std::string> read(const char* variable);
/// The same, with its case and its inner spaces.
std::optional<std::string> read_path(const char* variable);
[[noreturn]] void refuse_value(const char* variable, std::string_view good_values);

bool read_flag(const char* variable, bool fallback);
std::optional<long long> read_number(const char* variable, long long lowest, long long highest);
/// The position in `choices`.
std::optional<std::size_t> read_choice(const char* variable, std::span<const std::string_view> choices);
/// "512M", "2GiB", "1.5 gb". K, M, G and KiB, MiB, GiB count in 1024s; KB, MB, GB in 1000s.
std::optional<std::size_t> read_size(const char* variable);

}  // namespace par::detail::settings
