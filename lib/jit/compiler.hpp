// NVRTC and hiprtc, which differ in little but their names. Each is loaded on first use.
#pragma once

#include "device/backend.hpp"
#include "gpu/library.hpp"

#include <par/jit.hpp>

#include <string>
#include <vector>

namespace par::detail::rtc {

struct target {
  /// Whose compiler to use.
  gpu_vendor vendor;
  std::string architecture;

  static target of(const device_facts& gpu);
  /// Throws unless it is spelled as some vendor does.
  static target named(const std::string& architecture);

  bool is_amd() const { return architecture.starts_with("gfx"); }
  bool operator==(const target&) const = default;
};

/// All that a result depends on, beside the compiler and the files that it reads.
struct request {
  std::string source, name;
  std::vector<std::string> flags;
  std::vector<jit::header> headers;
  std::vector<std::string> kernels;
};

struct image {
  std::string code, log;
  /// The linker's name for each kernel of the request.
  std::vector<std::string> symbols;
  bool from_cache = false;
};

class compiler {
 public:
  /// Throws no_device, naming what is missing.
  static const compiler& of(const target& wanted);

  /// "NVRTC 13.0"
  const std::string& version() const { return version_; }
  /// A GPU that is newer than the compiler gets PTX for the latest that it knows.
  std::string nearest_known(const std::string& architecture) const;
  /// What goes before the user's flags.
  std::vector<std::string> flags_for(const target& wanted) const;
  /// Throws compile_error.
  image compile(const request& what) const;
  /// The same, unless the cache has a whole file that was made for exactly this request.
  image compile_with_cache(const request& what) const;

 private:
  using result = int;
  using program = struct program_tag*;

  compiler(const gpu::library& symbols, const std::string& prefix, const char* title);

  std::string read(program from, result (*size_of)(program, std::size_t*), result (*get)(program, char*)) const;
  void check(result code) const;
  gpu::library::symbol_address find(const char* name) const { return symbols_.find(prefix_ + name); }

  gpu::library symbols_;
  std::string prefix_, version_;
  bool is_nvrtc_ = prefix_ == "nvrtc";
  std::vector<int> known_architectures_;

  const char* (*error_text_)(result) = find("GetErrorString");
  result (*create_)(program*, const char*, const char*, int, const char* const*,
                    const char* const*) = find("CreateProgram");
  result (*destroy_)(program*) = find("DestroyProgram");
  result (*add_name_)(program, const char*) = find("AddNameExpression");
  result (*compile_)(program, int, const char* const*) = find("CompileProgram");
  result (*symbol_of_)(program, const char*, const char**) = find("GetLoweredName");
  result (*log_size_)(program, std::size_t*) = find("GetProgramLogSize");
  result (*log_)(program, char*) = find("GetProgramLog");
  result (*code_size_)(program, std::size_t*) = find(is_nvrtc_ ? "GetPTXSize" : "GetCodeSize");
  result (*code_)(program, char*) = find(is_nvrtc_ ? "GetPTX" : "GetCode");
  // NVRTC's code is PTX. It has a binary as well, if it was given a real architecture.
  result (*binary_size_)(program, std::size_t*) = nullptr;
  result (*binary_)(program, char*) = nullptr;
};

}  // namespace par::detail::rtc
