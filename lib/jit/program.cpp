#include "jit/program.hpp"

#include "base/settings.hpp"
#include "base/text.hpp"
#include "device/stopwatch.hpp"
#include "device/thread_state.hpp"
#include "jit/parameters.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <string_view>
#include <utility>

namespace par {
namespace detail::rtc {
namespace {

bool includes_by_full_path(std::string_view source) {
  for (auto at = source.find("include"); at != std::string_view::npos; at = source.find("include", at + 1)) {
    const auto name = source.find_first_not_of(" \t\"<", at + std::string_view("include").size());
    if (name != std::string_view::npos && (source[name] == '/' || source.substr(name + 1).starts_with(':')))
      return true;
  }
  return false;
}

bool names_files(std::string_view flag) {
  return flag.starts_with("-I") || flag.starts_with("-i") || flag.starts_with("--include") ||
         flag.starts_with("--pre-include");
}

}  // namespace

gpu::device& current_gpu(const char* advice) {
  backend& current = this_thread().current_backend().definite();
  if (current.facts.gpu) return static_cast<gpu::device&>(current);
  const bool chosen = this_thread().chosen != nullptr || settings::read("PAR_DEVICE");
  const std::string why = chosen ? text("the current device is ", current.facts.id)
                                 : text("there is none to use (CUDA: ", gpus_of(gpu_vendor::cuda).why_not,
                                        "; HIP: ", gpus_of(gpu_vendor::hip).why_not, ')');
  throw no_device(text("par: code from par::jit runs only on a GPU, and ", why, ". ", advice));
}

program_state::program_state(std::string source, jit::options how)
    : source_(std::move(source)),
      options_(std::move(how)),
      first_target_(options_.architecture.empty()
                        ? target_for(current_gpu("To compile without one, name an architecture in the options").facts)
                        : target::named(options_.architecture)) {
  first_image_ = &image_for(first_target_, options_.kernels);
}

target program_state::target_for(const device_facts& gpu) const {
  if (!options_.architecture.empty()) return first_target_;
  target wanted = target::of(gpu);
  wanted.architecture = compiler::of(wanted).nearest_known(wanted.architecture);
  return wanted;
}

/// The cache would not notice a change in them.
bool program_state::reads_files() const {
  return std::ranges::any_of(options_.flags, names_files) || includes_by_full_path(source_) ||
         std::ranges::any_of(options_.headers, includes_by_full_path, &jit::header::text);
}

const image& program_state::image_for(const target& wanted, const std::vector<std::string>& kernels) {
  const std::scoped_lock lock(mutex_);
  for (const variant& known : variants_) {
    if (known.wanted == wanted && known.kernels == kernels) return known.made;
  }
  const untimed_scope untimed;
  const compiler& vendor = compiler::of(wanted);
  request what{source_ + parameter_queries(kernels), options_.name, vendor.flags_for(wanted), options_.headers,
               kernels};
  what.flags.insert(what.flags.end(), options_.flags.begin(), options_.flags.end());
  const bool may_cache = options_.cache && !reads_files();
  variants_.push_back({wanted, kernels, may_cache ? vendor.compile_with_cache(what) : vendor.compile(what)});
  return variants_.back().made;
}

program_state::compiled_kernel program_state::find(const std::string& kernel, const target& wanted) {
  const image& whole = image_for(wanted, options_.kernels);
  const auto position =
      static_cast<std::size_t>(std::ranges::find(options_.kernels, kernel) - options_.kernels.begin());
  if (position < options_.kernels.size()) {
    return {&whole, &whole, whole.symbols.at(position), read_parameters(whole.code, position)};
  }
  try {
    const image& own = image_for(wanted, {kernel});
    return {&whole, &own, own.symbols.at(0), read_parameters(own.code, 0)};
  } catch (const compile_error& failure) {
    throw compile_error(text("par: \"", kernel, "\" is not one __global__ function of ", options_.name,
                             "; check its spelling, its namespace and its template arguments\n", failure.what()));
  }
}

}  // namespace detail::rtc

namespace jit {

program compile(std::string source, const options& how) {
  return program(std::make_shared<detail::rtc::program_state>(std::move(source), how));
}

kernel program::kernel(std::string_view name) const {
  return jit::kernel(std::make_shared<detail::rtc::kernel_state>(state_, std::string(name)));
}

std::string program::log() const { return state_->first_image().log; }
std::string program::architecture() const { return state_->first_target().architecture; }
bool program::from_cache() const { return state_->first_image().from_cache; }

}  // namespace jit
}  // namespace par
