// The types that a kernel takes. The compiler itself reports them, in the name of a kernel that is added to the source.
#pragma once

#include <par/detail/jit/jit_call.hpp>

#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace par::detail::rtc {

/// What goes after the source.
std::string parameter_queries(const std::vector<std::string>& kernels);
/// The answer for the kernel at `position` in that list, from the code of any vendor.
std::vector<type_facts> read_parameters(const std::string& code, std::size_t position);

/// Throws unless the arguments are what `kernel` takes.
void check_arguments(const std::string& kernel, std::span<const type_facts> parameters,
                     std::span<const argument> arguments, const std::source_location& where);

}  // namespace par::detail::rtc
