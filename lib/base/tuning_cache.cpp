#include "base/tuning_cache.hpp"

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

/// Each program has a file for each kind of machine. A new build of the program starts it afresh.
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

tuning_cache::tuning_cache(std::optional<cache_file> file) : file_(std::move(file)), earlier_(read()) {}

tuning_cache& tuning_cache::of_program() {
  return once([] {
    tuning_cache opened(file_of_program());
    // No child may inherit the lock that atexit takes.
    const std::scoped_lock lock(bookkeeping());
    std::atexit([] { of_program().save(); });
    return opened;
  });
}

tuning_cache::entries tuning_cache::read() const {
  entries found;
  const std::vector<std::string> fields = file_ ? file_->load() : std::vector<std::string>();
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    std::vector<double> numbers(fields[at + 1].size() / sizeof(double));
    if (numbers.empty()) continue;
    std::memcpy(numbers.data(), fields[at + 1].data(), numbers.size() * sizeof(double));
    if (std::ranges::all_of(numbers, [](double each) { return std::isfinite(each); })) found[fields[at]] = numbers;
  }
  return found;
}

std::vector<double> tuning_cache::find(const std::string& key, std::size_t count) const {
  const auto entry = earlier_.find(key);
  return entry != earlier_.end() && entry->second.size() == count ? entry->second : std::vector<double>();
}

void tuning_cache::write(const std::string& key, std::vector<double> numbers) {
  const std::scoped_lock lock(bookkeeping());
  fresh_[key] = std::move(numbers);
}

void tuning_cache::save() const {
  std::unique_lock lock(bookkeeping());
  entries all = fresh_;
  lock.unlock();
  if (!file_ || all.empty()) return;
  all.merge(read());
  std::vector<std::string_view> fields;
  for (const auto& [key, numbers] : all) {
    fields.emplace_back(key);
    fields.emplace_back(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
  }
  file_->store(fields);
}

std::string loop_key(const std::source_location& where, std::size_t closure_bytes) {
  return text(place_text(where), ':', where.column(), ' ', std::hash<std::string_view>{}(where.function_name()), ' ',
              closure_bytes);
}

}  // namespace par::detail
