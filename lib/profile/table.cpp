#include "profile/table.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iomanip>

namespace par::detail::profile {
namespace {

using cells = std::array<std::string, 8>;

cells cells_of(const row& loop) {
  const auto moved = [](std::size_t bytes) { return bytes > 0 ? bytes_text(bytes) : "-"; };
  const double each = loop.launches > 0 ? loop.seconds / static_cast<double>(loop.launches) : 0;
  return {loop.place,          loop.device, duration_text(loop.seconds), text(loop.launches),
          duration_text(each), loop.shape,  moved(loop.to_device),       moved(loop.to_host)};
}

}  // namespace

std::string table_text(std::vector<row> rows) {
  std::ranges::stable_sort(rows, std::greater{}, &row::seconds);
  std::vector<cells> table{{"loop", "device", "time", "launches", "each", "shape", "to device", "to host"}};
  for (const row& loop : rows) table.push_back(cells_of(loop));

  std::array<std::size_t, std::tuple_size_v<cells>> widths{};
  for (const cells& line : table) {
    for (std::size_t k = 0; k < line.size(); ++k) widths.at(k) = std::max(widths.at(k), line.at(k).size());
  }
  std::string out = "par profile\n";
  for (const cells& line : table) {
    for (std::size_t k = 0; k < line.size(); ++k) {
      out += text("  ", k < 2 ? std::left : std::right, std::setw(static_cast<int>(widths.at(k))), line.at(k));
    }
    out += '\n';
  }
  for (const row& loop : rows) {
    for (const auto& [topic, advice] : loop.advice) out += text("  ", loop.place, ": ", advice, '\n');
  }
  return out;
}

}  // namespace par::detail::profile
