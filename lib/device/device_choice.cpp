// Which device a process uses when its threads do not say.
#include "base/settings.hpp"
#include "base/text.hpp"
#include "device/automatic.hpp"
#include "device/backend.hpp"

#include <par/error.hpp>

#include <array>
#include <atomic>
#include <charconv>
#include <string_view>

namespace par::detail {
namespace {

constexpr std::array vendors{gpu_vendor::cuda, gpu_vendor::hip};
constexpr std::array<std::string_view, 2> vendor_words{"cuda", "hip"};

constinit std::array<std::atomic<bool>, vendors.size()> compiled_for{};
constinit std::atomic<bool> compiles_at_run_time{false};
constinit std::atomic<backend*> chosen{nullptr};

[[noreturn]] void refuse_device() {
  settings::refuse_value("PAR_DEVICE",
                         "cpu, sim, auto, cuda or hip, with a GPU's number if you like (cuda:1), or unset it");
}

backend& named_gpu(gpu_vendor vendor, std::string_view suffix, const std::string& whole_name) {
  std::size_t number = 0;
  if (!suffix.empty()) {
    const char* const end = suffix.data() + suffix.size();
    const auto [stop, problem] = std::from_chars(suffix.data() + 1, end, number);
    if (suffix.front() != ':' || problem != std::errc{} || stop != end) refuse_device();
  }
  const gpu_list& found = gpus_of(vendor);
  if (number < found.devices.size()) return *found.devices[number];
  throw no_device(text("par: PAR_DEVICE asks for ", whole_name, ", but ",
                       found.devices.empty() ? found.why_not : text("the last is ", found.devices.back()->facts.id),
                       ". Unset it, or set it to cpu or sim"));
}

backend& named_device(const std::string& name) {
  // There is one of each of these two.
  const std::string only = name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
  if (only == "cpu") return host_backend();
  if (name == "auto" || name == "automatic") return automatic_backend::instance();
  if (only == "sim" || only == "simulator") return simulator_backend();
  for (std::size_t k = 0; k < vendors.size(); ++k) {
    const std::string_view word = vendor_words.at(k);
    if (name.starts_with(word)) return named_gpu(vendors.at(k), std::string_view(name).substr(word.size()), name);
  }
  refuse_device();
}

}  // namespace

backend& preferred_backend() {
  const bool any_will_do = compiles_at_run_time && !compiled_for[0] && !compiled_for[1];
  for (std::size_t k = 0; k < vendors.size(); ++k) {
    if (!compiled_for.at(k) && !any_will_do) continue;
    const gpu_list& found = gpus_of(vendors.at(k));
    if (!found.devices.empty()) return *found.devices.front();
  }
  return host_backend();
}

bool announce(gpu_vendor vendor) noexcept {
  // A library with GPU code may be loaded after the choice was made.
  if (!compiled_for[vendor == gpu_vendor::cuda ? 0 : 1].exchange(true)) chosen = nullptr;
  return true;
}

bool announce_jit() noexcept {
  if (!compiles_at_run_time.exchange(true)) chosen = nullptr;
  return true;
}

backend& default_backend() {
  backend* known = chosen.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  const auto name = settings::read("PAR_DEVICE");
  known = name ? &named_device(*name) : &preferred_backend();
  chosen.store(known, std::memory_order_release);
  return *known;
}

}  // namespace par::detail
