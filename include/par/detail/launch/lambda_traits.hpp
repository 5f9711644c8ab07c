// What can be learned about a body's captures from its type. nvcc's lambda wrappers list them.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/device_callable.hpp>
#include <par/detail/launch/object_argument.hpp>
#include <par/detail/launch/task.hpp>
#include <par/detail/memory/handle.hpp>
#include <par/element.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

namespace par::detail {

#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
template <class T>
inline constexpr bool is_device_lambda = __nv_is_extended_device_lambda_closure_type(T);
template <class T>
inline constexpr bool is_host_device_lambda = __nv_is_extended_host_device_lambda_closure_type(T);
#elif PAR_DETAIL_CLANG_GPU
template <class T>
inline constexpr bool is_device_lambda = !any_handle<T> && only_device_can_call<T>;
template <class T>
inline constexpr bool is_host_device_lambda = false;
#else
template <class T>
inline constexpr bool is_device_lambda = false;
template <class T>
inline constexpr bool is_host_device_lambda = false;
#endif

template <class... Types>
struct type_list {};

/// The types that a lambda captured, in order, where the compiler shows them.
template <class T>
struct captures_of {};

#if !PAR_DETAIL_CLANG_GPU
template <template <class, class...> class Wrapper, class Tag, class... Captures>
  requires is_device_lambda<Wrapper<Tag, Captures...>>
struct captures_of<Wrapper<Tag, Captures...>> {
  using type = type_list<Captures...>;
};

template <template <bool, bool, bool, class, class, class...> class Wrapper, bool Mutable, bool Converts, bool Nothrow,
          class Tag, class Call, class... Captures>
  requires is_host_device_lambda<Wrapper<Mutable, Converts, Nothrow, Tag, Call, Captures...>>
struct captures_of<Wrapper<Mutable, Converts, Nothrow, Tag, Call, Captures...>> {
  using type = type_list<Captures...>;
};
#endif

/// True for a `__device__` lambda, and for a template or a lambda that wraps one.
/// Calling one on the host compiles, and silently does nothing.
template <class T>
inline constexpr bool holds_device_lambda = is_device_lambda<T>;

template <template <class...> class Template, class... Parts>
inline constexpr bool holds_device_lambda<Template<Parts...>> =
    is_device_lambda<Template<Parts...>> || (holds_device_lambda<std::remove_cv_t<Parts>> || ...);

template <template <bool, bool, bool, class...> class Wrapper, bool A, bool B, bool C, class... Parts>
inline constexpr bool holds_device_lambda<Wrapper<A, B, C, Parts...>> =
    (holds_device_lambda<std::remove_cv_t<Parts>> || ...);

template <class T>
inline constexpr bool is_standard_view = std::is_same_v<T, std::string_view>;
template <class T, std::size_t Extent>
inline constexpr bool is_standard_view<std::span<T, Extent>> = true;

/// A span or a string_view has a pointer and at most a size, in an order that depends on the standard library.
template <class View>
std::size_t pointer_offset() {
  if constexpr (sizeof(View) > sizeof(void*)) {
    std::size_t words[2] = {};
    const View empty(reinterpret_cast<typename View::pointer>(words), std::size_t{0});
    std::memcpy(words, static_cast<const void*>(&empty), sizeof words);
    if (words[0] == 0) return sizeof(void*);
  }
  return 0;
}

/// Sorts the words of a closure by the types that lie on them.
class word_census {
 public:
  word_census() = default;
  explicit word_census(const word_knowledge& so_far) : found_(so_far) {}

  template <class Part>
  void add(std::size_t offset) {
    using type = std::remove_cv_t<Part>;
    if constexpr (std::is_pointer_v<type>) {
      found_.pointers.add(offset);
    } else if constexpr (is_standard_view<type>) {
      found_.pointers.add(offset + pointer_offset<type>());
    } else if constexpr (requires { typename captures_of<type>::type; }) {
      add_each(typename captures_of<type>::type{}, offset);
    } else if constexpr (by_reference<type>) {
      found_.unknown.add(offset + type::room_offset, type::room_bytes);
    } else if constexpr (!any_handle<type> && !pointer_free<type>) {
      found_.unknown.add(offset, sizeof(type));
    }
  }

  const word_knowledge& result() const { return found_; }

 private:
  template <class... Captures>
  void add_each(type_list<Captures...>, [[maybe_unused]] std::size_t offset) {
    ((offset = (offset + alignof(Captures) - 1) / alignof(Captures) * alignof(Captures), add<Captures>(offset),
      offset += sizeof(Captures)),
     ...);
  }

  word_knowledge found_;
};

}  // namespace par::detail
