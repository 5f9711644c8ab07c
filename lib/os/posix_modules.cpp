#include "os/modules.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <fstream>
#include <memory>
#include <string_view>

namespace par::detail::os {
namespace {

/// Stops at the first module for which `visit` returns true.
template <class Visit>
bool any_module(Visit visit) {
  return dl_iterate_phdr([](dl_phdr_info* module, std::size_t /*size*/,
                            void* erased) { return (*static_cast<Visit*>(erased))(*module) ? 1 : 0; },
                         &visit) != 0;
}

bool module_holds(const dl_phdr_info& module, const void* address) {
  // Each CPU launch asks about its borrowed memory, which mostly lies below the libraries.
  const auto is_below = [&](auto start) {
    return std::bit_cast<std::intptr_t>(address) < std::bit_cast<std::intptr_t>(start);
  };
  if (is_below(module.dlpi_addr) && (module.dlpi_tls_data == nullptr || is_below(module.dlpi_tls_data))) return false;
  return std::any_of(module.dlpi_phdr, module.dlpi_phdr + module.dlpi_phnum, [&](const ElfW(Phdr) & segment) {
    const bool is_own_tls = segment.p_type == PT_TLS && module.dlpi_tls_data != nullptr;
    const std::uintptr_t start =
        is_own_tls ? reinterpret_cast<std::uintptr_t>(module.dlpi_tls_data) : module.dlpi_addr + segment.p_vaddr;
    return (is_own_tls || segment.p_type == PT_LOAD) &&
           reinterpret_cast<std::uintptr_t>(address) - start < segment.p_memsz;
  });
}

struct loaded_module {
  /// Empty for the executable.
  std::string file;
  std::uintptr_t base = 0;
};

loaded_module module_of(const void* code) {
  loaded_module found;
  any_module([&](const dl_phdr_info& module) {
    if (!module_holds(module, code)) return false;
    found = {module.dlpi_name, module.dlpi_addr};
    return true;
  });
  return found;
}

/// Empty if the file is too short.
template <class T>
std::vector<T> read_items(std::ifstream& file, std::uint64_t offset, std::size_t count) {
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)))) items.clear();
  return items;
}

std::string demangled(const char* symbol) {
  // A global such as `i` would be read as the name of a type.
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::vector<static_variable> read_variables(const loaded_module& module) {
  std::ifstream file(module.file.empty() ? "/proc/self/exe" : module.file, std::ios::binary);
  const auto header = read_items<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty()) return {};
  const auto sections = read_items<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum);
  const auto table = std::ranges::find(sections, ElfW(Word){SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  const auto names = read_items<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  std::vector<static_variable> variables;
  for (const auto& symbol : read_items<ElfW(Sym)>(file, table->sh_offset, table->sh_size / sizeof(ElfW(Sym)))) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0 || symbol.st_name >= names.size() ||
        symbol.st_shndx >= sections.size() || (sections[symbol.st_shndx].sh_flags & SHF_WRITE) == 0) {
      continue;
    }
    variables.push_back({reinterpret_cast<std::byte*>(module.base + symbol.st_value), symbol.st_size,
                         demangled(&names[symbol.st_name])});
  }
  std::ranges::sort(variables, {}, &static_variable::start);
  return variables;
}

}  // namespace

void keep_loaded(const void* code) noexcept {
  const loaded_module module = module_of(code);
  if (!module.file.empty()) dlopen(module.file.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool is_in_static_storage(const void* address) {
  return any_module([&](const dl_phdr_info& module) { return module_holds(module, address); });
}

std::vector<static_variable> static_variables_beside(const void* code) { return read_variables(module_of(code)); }

address_span code_beside(const void* code) {
  address_span found{};
  any_module([&](const dl_phdr_info& module) {
    for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
      const std::uintptr_t start = module.dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && reinterpret_cast<std::uintptr_t>(code) - start < segment.p_memsz)
        found = {start, start + segment.p_memsz};
    }
    return found.end != 0;
  });
  return found;
}

const void* module_start(const void* code) { return reinterpret_cast<const void*>(module_of(code).base); }

bool peek(const std::byte* from, std::span<std::byte> to) {
  const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  if (memory < 0) return false;
  const ssize_t got = pread(memory, to.data(), to.size(), static_cast<off_t>(reinterpret_cast<std::uintptr_t>(from)));
  close(memory);
  return got == std::ssize(to);
}

}  // namespace par::detail::os
