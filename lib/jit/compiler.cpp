#include "jit/compiler.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"
#include "gpu/driver.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>

namespace par::detail::rtc {
namespace {

std::vector<std::filesystem::path> cuda_toolkits() {
  std::vector<std::filesystem::path> roots;
  for (const char* const variable : {"CUDA_PATH", "CUDA_HOME"}) {
    if (const auto root = settings::read_path(variable)) roots.emplace_back(*root);
  }
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda"});
  return roots;
}

gpu::library open_nvrtc() {
  if (const auto chosen = settings::read_path("PAR_NVRTC")) return {"The NVRTC that PAR_NVRTC names", {*chosen}};
  std::vector<std::string> names{"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "nvrtc64_130_0.dll",
                                 "nvrtc64_120_0.dll"};
  for (const auto& root : cuda_toolkits()) names.push_back((root / "lib64/libnvrtc.so").string());
  return {"NVRTC, which comes with the CUDA toolkit,", names};
}

gpu::library open_hiprtc() {
  // Until version 5.3 it was part of the runtime.
  return {"AMD's hiprtc",
          {"libhiprtc.so", "libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "/opt/rocm/lib/libhiprtc.so",
           "libamdhip64.so.5", "hiprtc0700.dll", "hiprtc0604.dll", "hiprtc0602.dll"}};
}

std::vector<const char*> texts_of(const auto& items, const auto& text_of) {
  std::vector<const char*> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(std::invoke(text_of, item).c_str());
  return texts;
}

}  // namespace

target target::of(const device_facts& gpu) { return {gpu.gpu.value_or(gpu_vendor::cuda), gpu.architecture}; }

target target::named(const std::string& architecture) {
  if (architecture.starts_with("gfx")) return {gpu_vendor::hip, architecture};
  if (architecture.starts_with("sm_") || architecture.starts_with("compute_")) return {gpu_vendor::cuda, architecture};
  throw error(text("par: \"", architecture, "\" is no architecture; write one such as sm_90, compute_80 or gfx90a"));
}

const compiler& compiler::of(const target& wanted) try {
  if (wanted.vendor == gpu_vendor::cuda) {
    static const auto* const nvrtc = new compiler(open_nvrtc(), "nvrtc", "NVRTC");
    return *nvrtc;
  }
  if (wanted.is_amd()) {
    static const auto* const hiprtc = new compiler(open_hiprtc(), "hiprtc", "hiprtc");
    return *hiprtc;
  }
  static const auto* const on_nvidia = new compiler(gpu::open_hip_runtime(), "hiprtc", "hiprtc on NVRTC");
  return *on_nvidia;
} catch (const no_device& reason) {
  throw no_device(text("par: nothing can be compiled for ", wanted.architecture, ". ", reason.what()));
}

compiler::compiler(const gpu::library& symbols, const std::string& prefix, const char* title)
    : symbols_(symbols), prefix_(prefix) {
  result (*get_version)(int*, int*) = find("Version");
  int major = 0, minor = 0;
  check(get_version(&major, &minor));
  version_ = text(title, ' ', major, '.', minor);
  // AMD's hiprtc gives the same version in every release.
  if (symbols.has("hipRuntimeGetVersion")) {
    result (*get_release)(int*) = symbols.find("hipRuntimeGetVersion");
    if (int release = 0; get_release(&release) == 0) version_ += text(" of HIP ", release);
  } else if (!is_nvrtc_) {
    version_ += text(" in ", symbols.file());
  }
  if (!is_nvrtc_) return;

  binary_size_ = find("GetCUBINSize");
  binary_ = find("GetCUBIN");
  result (*count_architectures)(int*) = find("GetNumSupportedArchs");
  result (*list_architectures)(int*) = find("GetSupportedArchs");
  int count = 0;
  check(count_architectures(&count));
  known_architectures_.resize(count);
  check(list_architectures(known_architectures_.data()));
}

std::string compiler::nearest_known(const std::string& architecture) const {
  if (!architecture.starts_with("sm_")) return architecture;
  const long wanted = std::strtol(architecture.c_str() + 3, nullptr, 10);
  int nearest = 0;
  for (const int known : known_architectures_) {
    if (known <= wanted) nearest = std::max(nearest, known);
  }
  if (nearest == 0 && !known_architectures_.empty()) {
    throw no_device(text("par: the GPU is ", architecture, ", and ", version_, " starts at sm_",
                         std::ranges::min(known_architectures_),
                         "; name the NVRTC of an older CUDA toolkit in PAR_NVRTC"));
  }
  return nearest == 0 || nearest == wanted ? architecture : text("compute_", nearest);
}

std::vector<std::string> compiler::flags_for(const target& wanted) const {
  std::vector<std::string> flags{"--gpu-architecture=" + wanted.architecture};
  if (wanted.is_amd()) return flags;
  // What the source means must not depend on the working directory.
  flags.emplace_back("--no-source-include");
  for (const auto& root : cuda_toolkits()) {
    std::error_code unreadable;
    if (!std::filesystem::exists(root / "include/cuda_fp16.h", unreadable)) continue;
    flags.push_back("-I" + (root / "include").string());
    flags.push_back("-I" + (root / "include/cccl").string());
    break;
  }
  return flags;
}

void compiler::check(result code) const {
  if (code != 0) throw compile_error(text("par: ", version_, " failed: ", error_text_(code)));
}

std::string compiler::read(program from, result (*size_of)(program, std::size_t*),
                           result (*get)(program, char*)) const {
  std::size_t size = 0;
  check(size_of(from, &size));
  std::string bytes(size, '\0');
  if (size > 0) check(get(from, bytes.data()));
  return bytes;
}

image compiler::compile(const request& what) const {
  program unit = nullptr;
  check(create_(&unit, what.source.c_str(), what.name.c_str(), static_cast<int>(what.headers.size()),
                texts_of(what.headers, &jit::header::text).data(), texts_of(what.headers, &jit::header::name).data()));
  const std::unique_ptr<program, result (*)(program*)> owner(&unit, destroy_);
  for (const std::string& kernel : what.kernels) check(add_name_(unit, kernel.c_str()));

  const result outcome =
      compile_(unit, static_cast<int>(what.flags.size()), texts_of(what.flags, std::identity{}).data());
  image made;
  made.log = read(unit, log_size_, log_);
  std::erase(made.log, '\0');
  if (outcome != 0) {
    throw compile_error(
        text("par: ", version_, " did not compile ", what.name, " (", error_text_(outcome), "):\n", made.log));
  }
  if (binary_ != nullptr) made.code = read(unit, binary_size_, binary_);
  if (made.code.empty()) made.code = read(unit, code_size_, code_);
  for (const std::string& kernel : what.kernels) {
    const char* symbol = nullptr;
    check(symbol_of_(unit, kernel.c_str(), &symbol));
    made.symbols.emplace_back(symbol);
  }
  return made;
}

}  // namespace par::detail::rtc
