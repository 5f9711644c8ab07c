#include "base/notebook.hpp"

#include "base/pool.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>

namespace par::detail {
namespace {

/// Each program has one for each kind of machine, which a new build starts afresh.
std::optional<cache_file> file_of_program() {
  const auto folder = cache_folder();
  const std::filesystem::path program = os::program_file();
  std::error_code unknown;
  const auto built =
      static_cast<std::int64_t>(std::filesystem::last_write_time(program, unknown).time_since_epoch().count());
  if (!folder || unknown) return {};
  const std::u8string name = program.u8string();
  const std::string subject =
      text(std::string(name.begin(), name.end()), '\n', os::processor_name(), '\n', host::thread_count());
  return cache_file(*folder, subject, ".parspeeds", text("par speeds 1\n", subject, '\n', built));
}

}  // namespace

notebook::notebook(std::optional<cache_file> file) : file_(std::move(file)), earlier_(read()) {}

notebook& notebook::of_program() {
  return once([] {
    notebook opened(file_of_program());
    // No child may inherit the lock that atexit takes.
    const std::scoped_lock lock(bookkeeping());
    std::atexit([] { of_program().save(); });
    return opened;
  });
}

notebook::pages notebook::read() const {
  pages found;
  const std::vector<std::string> fields = file_ ? file_->load() : std::vector<std::string>();
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    std::vector<double> numbers(fields[at + 1].size() / sizeof(double));
    if (numbers.empty()) continue;
    std::memcpy(numbers.data(), fields[at + 1].data(), numbers.size() * sizeof(double));
    if (std::ranges::all_of(numbers, [](double each) { return std::isfinite(each); })) found[fields[at]] = numbers;
  }
  return found;
}

std::vector<double> notebook::recall(const std::string& heading, std::size_t count) const {
  const auto page = earlier_.find(heading);
  return page != earlier_.end() && page->second.size() == count ? page->second : std::vector<double>();
}

void notebook::write(const std::string& heading, std::vector<double> numbers) {
  const std::scoped_lock lock(bookkeeping());
  fresh_[heading] = std::move(numbers);
}

void notebook::save() const {
  std::unique_lock lock(bookkeeping());
  pages all = fresh_;
  lock.unlock();
  if (!file_ || all.empty()) return;
  all.merge(read());
  std::vector<std::string_view> fields;
  for (const auto& [heading, numbers] : all) {
    fields.emplace_back(heading);
    fields.emplace_back(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
  }
  file_->store(fields);
}

std::string loop_heading(const std::source_location& where, std::size_t closure_bytes) {
  return text(place_text(where), ':', where.column(), ' ', std::hash<std::string_view>{}(where.function_name()), ' ',
              closure_bytes);
}

}  // namespace par::detail
