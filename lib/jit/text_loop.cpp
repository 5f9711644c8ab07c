// A loop whose body is text: the kernel that is written around it.
#include "base/text.hpp"
#include "jit/program.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <cctype>
#include <sstream>

namespace par {
namespace detail::rtc {
namespace {

static_assert(sizeof(box_axis) == 32 && sizeof(loop_part) == 136, "the text below repeats this layout");

constexpr const char* loop_part_text = R"(
struct par_jit_axis {
  long long first, step;
  unsigned count, multiplier, shift;
  __device__ long long at(unsigned steps) const { return first + steps * (unsigned long long)step; }
  __device__ long long take(unsigned& position) const {
    const unsigned outer = (__umulhi(position, multiplier) + position) >> shift, steps = position - outer * count;
    position = outer;
    return at(steps);
  }
};
struct par_jit_part {
  par_jit_axis axes[4];
  unsigned total;
};
)";

std::vector<std::string> index_names(std::string_view indices) {
  const auto is_name = [](const std::string& word) {
    return !word.empty() && std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  };
  std::vector<std::string> names;
  std::istringstream list{text(indices, ',')};
  for (std::string item; std::getline(list, item, ',');) {
    std::string name, more;
    std::istringstream(item) >> name >> more;
    if (!is_name(name) || !more.empty() || names.size() == max_rank) {
      throw error(
          text("par: a jit::loop's indices are \"", indices, R"("; give 1 to 4 names without types, as in "y, x")"));
    }
    names.push_back(name);
  }
  return names;
}

std::string loop_source(const std::vector<std::string>& indices, std::string_view parameters, std::string_view body,
                        const jit::options& how) {
  std::string source;
  for (const jit::header& each : how.headers) source += text("#include \"", each.name, "\"\n");
  const bool has_parameters = parameters.find_first_not_of(" \t\n") != std::string_view::npos;
  source +=
      text(loop_part_text, "extern \"C\" __global__ void __launch_bounds__(", largest_loop_block,
           ") par_jit_loop(const par_jit_part par_jit_box", has_parameters ? "," : "", "\n#line 1 \"parameters\"\n",
           parameters, "\n) {\n  unsigned par_jit_position = blockIdx.x * blockDim.x + threadIdx.x;\n",
           "  if (par_jit_position >= par_jit_box.total) return;\n");
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    source += text("  const long long ", indices[axis], " = par_jit_box.axes[", axis, "].", axis > 0 ? "take" : "at",
                   "(par_jit_position);\n  (void)", indices[axis], ";\n");
  }
  return source + text("#line 1 \"body\"\n", body, "\n;}\n");
}

}  // namespace
}  // namespace detail::rtc

jit::loop::loop(std::string_view indices, std::string_view parameters, std::string_view body, const options& how) {
  using namespace detail::rtc;
  const std::vector<std::string> names = index_names(indices);
  options with_kernel = how;
  with_kernel.kernels = {"par_jit_loop"};
  state_ = std::make_shared<kernel_state>(
      std::make_shared<program_state>(loop_source(names, parameters, body, how), with_kernel), with_kernel.kernels[0],
      static_cast<int>(names.size()));
}

}  // namespace par
