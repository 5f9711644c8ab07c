#include "base/warnings.hpp"

#include "base/process.hpp"
#include "base/settings.hpp"

#include <par/error.hpp>

#include <cstdio>
#include <set>
#include <string_view>
#include <tuple>

namespace par::detail {

bool is_strict() { return settings::read_flag("PAR_SIM_STRICT", false); }

void warn(const std::source_location& where, const std::string& message) {
  if (is_strict()) throw kernel_error(message);
  {
    auto& warned = immortal<std::set<std::tuple<std::string, unsigned, unsigned>>>();
    const std::scoped_lock lock(bookkeeping());
    if (!warned.emplace(where.file_name(), where.line(), where.column()).second) return;
  }
  std::fprintf(stderr, "par: warning: %s\n  (PAR_SIM_STRICT=1 makes this an error)\n",
               message.c_str() + std::string_view("par: ").size());
}

}  // namespace par::detail
