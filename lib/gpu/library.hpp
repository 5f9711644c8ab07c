// A vendor's shared library, opened at run time.
#pragma once

#include <initializer_list>
#include <string>

namespace par::detail::gpu {

class library {
 public:
  /// Opens the first of `names` that loads. Throws no_device, which says that `what` is missing.
  library(const char* what, std::initializer_list<const char*> names);

  /// Throws no_device if the library lacks it.
  template <class Function>
  void find(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace par::detail::gpu
