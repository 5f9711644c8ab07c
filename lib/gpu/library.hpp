// A vendor's shared library, opened at run time.
#pragma once

#include <string>
#include <vector>

namespace par::detail::gpu {

class library {
 public:
  /// Opens the first of `names` that loads. Throws no_device, which says that `what` is missing.
  library(const char* what, const std::vector<std::string>& names);

  /// It converts to a pointer to any function.
  struct symbol_address {
    void* address;
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };
  /// Throws no_device if the library lacks it.
  symbol_address find(const std::string& symbol) const;
  bool has(const char* symbol) const { return look_up(symbol) != nullptr; }
  /// Its path with links followed, which for a vendor's library holds its release.
  std::string file() const;

 private:
  void* look_up(const char* symbol) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace par::detail::gpu
