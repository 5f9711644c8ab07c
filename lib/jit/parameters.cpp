#include "jit/parameters.hpp"

#include "base/text.hpp"

#include <par/error.hpp>

#include <charconv>
#include <string_view>

namespace par::detail::rtc {
namespace {

// A type's code is its size times 16, plus 8 for a const element, 4 for a pointer, and its number_kind.
constexpr const char* type_codes = R"(
#line 1 "kernel names"
namespace par_jit {
template <class T> __device__ constexpr unsigned long long size(decltype(sizeof(T))) { return sizeof(T); }
template <class T> __device__ constexpr unsigned long long size(...) { return 0; }
template <class T> struct value {
  static constexpr unsigned long long code = 16 * size<T>(0) + (__is_class(T) || __is_union(T) || size<T>(0) == 0 ? 0 : 1);
};
template <class T> struct value<volatile T> : value<T> {};
template <class T, decltype(sizeof 0) N> struct value<T[N]> : value<T> {};
template <class T> struct value<T*> : value<void> {};
template <> struct value<float> { static constexpr unsigned long long code = 16 * 4 + 2; };
template <> struct value<double> { static constexpr unsigned long long code = 16 * 8 + 2; };
template <class T> struct parameter : value<T> {};
template <class T> struct parameter<T*> { static constexpr unsigned long long code = value<T>::code + 4; };
template <class T> struct parameter<const T*> { static constexpr unsigned long long code = value<T>::code + 12; };
template <class T> struct parameter<T* __restrict__> : parameter<T*> {};
template <unsigned long long...> struct list {};
template <class... Types> __device__ list<parameter<Types>::code...> codes(void (*)(Types...));
}
template <int, class> __global__ void par_jit_answer() {}
)";

std::string type_text(const type_facts& type) {
  if (type.is_pointer && type.size == 0) return "a pointer";
  const char* const noun = type.kind == number_kind::real      ? "float"
                           : type.kind == number_kind::integer ? "integer"
                                                               : "struct";
  if (!type.is_pointer)
    return text(type.kind == number_kind::integer ? "an " : "a ", noun, " of ", type.size, " bytes");
  return text(type.is_const ? "a read-only array of " : "an array of ", type.size, "-byte ", noun, 's');
}

bool fits(const type_facts& parameter, const type_facts& given) {
  if (parameter.is_pointer != given.is_pointer) return false;
  const bool both_numbers = parameter.kind != number_kind::none && given.kind != number_kind::none;
  if (!parameter.is_pointer) return parameter.size == given.size && (!both_numbers || parameter.kind == given.kind);
  if (given.is_const && !parameter.is_const) return false;
  // Reading numbers as bytes or as structs, such as float4, is common and meant.
  return !both_numbers || parameter.size == 1 || (parameter.size == given.size && parameter.kind == given.kind);
}

}  // namespace

std::string parameter_queries(const std::vector<std::string>& kernels) {
  if (kernels.empty()) return {};
  std::string queries = text('\n', type_codes);
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    queries +=
        text("template __global__ void par_jit_answer<", k, ", decltype(par_jit::codes(&", kernels[k], "))>();\n");
  }
  return queries;
}

std::vector<type_facts> read_parameters(const std::string& code, std::size_t position) {
  // The name goes on with "Ly<code>E" for each parameter.
  const std::string start = text("par_jit_answerILi", position, "EN7par_jit4listIJ");
  const std::size_t found = code.find(start);
  if (found == std::string::npos) {
    throw compile_error(
        "par: the compiler gave no code that can be launched; remove flags such as -dlto and --optix-ir");
  }
  std::vector<type_facts> parameters;
  for (std::string_view rest = std::string_view(code).substr(found + start.size()); rest.starts_with("Ly");) {
    std::size_t type = 0;
    const char* const stop = std::from_chars(rest.data() + 2, rest.data() + rest.size(), type).ptr;
    parameters.push_back({type / 16, static_cast<number_kind>(type % 4), (type & 4) != 0, (type & 8) != 0});
    rest = rest.substr(stop + 1 - rest.data());
  }
  return parameters;
}

void check_arguments(const std::string& kernel, std::span<const type_facts> parameters,
                     std::span<const argument> arguments, const std::source_location& where) {
  if (parameters.size() != arguments.size()) {
    throw error(text("par: ", kernel, " takes ", parameters.size(), parameters.size() == 1 ? " argument" : " arguments",
                     ", but the call at ", place_text(where), " gives ", arguments.size()));
  }
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (fits(parameters[k], arguments[k].type)) continue;
    throw error(text("par: ", kernel, " takes ", type_text(parameters[k]), " as argument ", k + 1, ", but the call at ",
                     place_text(where), " gives ", type_text(arguments[k].type),
                     "; convert the argument, or change the parameter"));
  }
}

}  // namespace par::detail::rtc
