// How the type of par::fn<&T::member> names its member function.
#pragma once

#include <par/config.hpp>

#include <cstdint>
#include <string_view>

namespace par::detail {

template <auto Member>
struct member_itself {
  static constexpr auto member = Member;
};

#if defined(__NVCC__)
// nvcc writes a kernel's template arguments back as source, and gets a pointer to a const member function wrong:
// `&T::f const`. So such a type holds a hash of the function's name, and a friend function leads back to the pointer.

/// Without its scopes, since the host's compiler spells those in its own way.
template <auto Member>
constexpr auto short_name() {
  std::string_view name = __PRETTY_FUNCTION__;
  name = name.substr(0, name.rfind(']'));
  return name.substr(name.rfind("::"));
}

constexpr std::uint64_t hash_of(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) hash = hash * 131 + static_cast<unsigned char>(letter);
  return hash;
}

#pragma nv_diag_suppress 1301
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wnon-template-friend"
template <class Pointer, std::uint64_t Hash>
struct member_key {
  friend constexpr Pointer member_of(member_key);
};
#pragma GCC diagnostic pop

template <class Pointer, std::uint64_t Hash>
struct hashed_member {
  using key = member_key<Pointer, Hash>;
  static constexpr Pointer member = member_of(key());
};

template <auto Member>
struct const_member_name {
  using pointer = decltype(Member);
  // nvcc leaves a template's arguments out of its name.
  static_assert(short_name<Member>().back() != '>',
                "par: nvcc cannot take par::fn of a const member template; call it from a lambda");
  static constexpr std::uint64_t hash = hash_of(short_name<Member>());
  // nvcc 12.0 loses a friend's body unless its declaration is instantiated first.
  static_assert(sizeof(member_key<pointer, hash>) > 0);
  friend constexpr pointer member_of(member_key<pointer, hash>) { return Member; }
  using type = hashed_member<pointer, hash>;
};
#else
template <auto Member>
struct const_member_name {
  using type = member_itself<Member>;
};
#endif

}  // namespace par::detail
