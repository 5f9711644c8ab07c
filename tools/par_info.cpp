// Lists the devices, and says why any GPU cannot be used.
//   par-info [--json]
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <par/device.hpp>
#include <par/error.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "device/backend.hpp"
#include "jit/compiler.hpp"
#include "os/os.hpp"

namespace {

using par::detail::bytes_text;
using par::detail::text;

struct device_report {
  par::device device;
  std::size_t memory_free = 0;
  /// Why it did not start, and the compiler that par::jit would use or why there is none.
  std::string problem{}, jit{};
};

struct vendor_report {
  const char* vendor;
  bool card_present;
  std::string reason;
};

device_report examine(const par::device& device) {
  device_report report{device};
  try {
    report.memory_free = device.memory_free();
  } catch (const par::error& failure) {
    report.problem = failure.what();
  }
  if (!device.is_gpu()) return report;
  try {
    using namespace par::detail::rtc;
    report.jit = compiler::of(target::of(par::detail::backend_of(device).facts)).version();
  } catch (const par::error& failure) {
    report.jit = failure.what();
  }
  return report;
}

/// The vendors that have no GPU to use.
std::vector<vendor_report> absent_vendors() {
  using par::detail::gpu_vendor;
  struct maker {
    gpu_vendor vendor;
    const char *name, *variable;
    unsigned pci_number;
  };
  std::vector<vendor_report> reports;
  for (const maker& each : {maker{gpu_vendor::cuda, "NVIDIA", "CUDA_VISIBLE_DEVICES", 0x10de},
                            maker{gpu_vendor::hip, "AMD", "HIP_VISIBLE_DEVICES", 0x1002}}) {
    std::string reason = par::detail::gpus_of(each.vendor).why_not;
    if (reason.empty()) continue;
    if (const char* const shown = std::getenv(each.variable)) reason += text("; ", each.variable, " is \"", shown, '"');
    reports.push_back({each.name, par::detail::os::has_card_of(each.pci_number), reason});
  }
  return reports;
}

void print_text(const std::vector<device_report>& devices, const std::vector<vendor_report>& vendors) {
  const auto row = [](const char* label, const auto&... value) {
    std::cout << "  " << std::left << std::setw(17) << label << text(value...) << '\n';
  };
  for (const auto& [device, memory_free, problem, jit] : devices) {
    std::cout << device.id() << ": " << device.name() << '\n';
    row("vendor", device.vendor());
    row("architecture", device.architecture());
    row("memory", problem.empty() ? bytes_text(memory_free) + " free of " : "", bytes_text(device.memory_total()));
    if (device.clock_mhz() > 0) row("clock", device.clock_mhz(), " MHz");
    row(device.is_gpu() ? "multiprocessors" : "threads", device.multiprocessors());
    row("warp size", device.warp_size());
    row("unified memory", device.supports_unified_memory() ? "yes" : "no");
    if (!jit.empty()) row("par::jit", jit);
    if (!problem.empty()) row("cannot be used", problem);
  }
  for (const auto& [vendor, card_present, reason] : vendors) {
    std::cout << (card_present ? text("An ", vendor, " GPU is present, but cannot be used: ")
                               : text("No ", vendor, " GPU: "))
              << reason << '\n';
  }
}

std::string json_string(std::string_view words) {
  std::string out = "\"";
  for (const char letter : words) {
    const auto code = static_cast<unsigned char>(letter);
    const bool special = code < ' ' || letter == '"' || letter == '\\';
    out += special ? text("\\u00", std::hex, code / 16, code % 16) : text(letter);
  }
  return out + '"';
}

std::string json_string_or_null(const std::string& words) { return words.empty() ? "null" : json_string(words); }

void print_json(const std::vector<device_report>& devices, const std::vector<vendor_report>& vendors) {
  const char* between = "\n  ";
  std::cout << std::boolalpha << "{\"devices\": [";
  for (const auto& [device, memory_free, problem, jit] : devices) {
    std::cout << between << "{\"id\": " << json_string(device.id()) << ", \"name\": " << json_string(device.name())
              << ", \"vendor\": " << json_string(device.vendor())
              << ", \"architecture\": " << json_string(device.architecture()) << ", \"is_gpu\": " << device.is_gpu()
              << ", \"memory_total\": " << device.memory_total() << ", \"memory_free\": " << memory_free
              << ", \"clock_mhz\": " << device.clock_mhz() << ", \"multiprocessors\": " << device.multiprocessors()
              << ", \"warp_size\": " << device.warp_size()
              << ", \"unified_memory\": " << device.supports_unified_memory()
              << ", \"jit\": " << json_string_or_null(jit) << ", \"problem\": " << json_string_or_null(problem) << '}';
    between = ",\n  ";
  }
  between = "\n  ";
  std::cout << "],\n \"unavailable\": [";
  for (const auto& [vendor, card_present, reason] : vendors) {
    std::cout << between << "{\"vendor\": " << json_string(vendor) << ", \"card_present\": " << card_present
              << ", \"reason\": " << json_string(reason) << '}';
    between = ",\n  ";
  }
  std::cout << "]}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && option != "--json")) {
    const bool asked = argc == 2 && (option == "--help" || option == "-h");
    (asked ? std::cout : std::cerr)
        << "usage: par-info [--json]\nLists the devices, and says why any GPU cannot be used.\n";
    return asked ? 0 : 2;
  }
  std::vector<device_report> devices;
  for (const par::device& device : par::devices()) devices.push_back(examine(device));
  (option == "--json" ? print_json : print_text)(devices, absent_vendors());
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
