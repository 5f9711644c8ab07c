#include "gpu/graph_support.hpp"

#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/launcher.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace par::detail::gpu {

const void* graph_support::module_of(const task& what) {
  if (what.body->signature_kernel == nullptr) return nullptr;
  const auto known = modules_.find(what.body);
  if (known != modules_.end()) return known->second;
  return modules_[what.body] = device::scope(device_)->ask_signature(what).module;
}

function_handle graph_support::load(const listed_kernel& code) {
  if (code.toolchain->vendor != device_.facts.gpu) return nullptr;
  const body_type own_file{{}, nullptr, nullptr, code.toolchain, nullptr};
  return device_.load({&own_file, nullptr, {}}, code.entry).function;
}

graph_support::constructed graph_support::run_constructor(function_handle kernel, const listed_kernel& code,
                                                          const class_info& type) {
  // A constructor finds a virtual base through the source's table, so the source points to one full of zeros.
  constexpr std::size_t table_bytes = 16 << 10;
  const std::size_t each = rounded_up(type.size, 256), bytes = 2 * each + table_bytes + word_bytes;
  const auto free = [&](std::byte* block) { device_.api.free_host(block); };
  const std::unique_ptr<std::byte, decltype(free)> memory(device_.allocate_host(bytes), free);
  if (!memory) refuse_host_memory(bytes);
  std::byte *room = memory.get(), *zeros = room + each, *const table_end = zeros + each + table_bytes,
            *module = table_end;
  std::memset(room, 0, bytes);
  std::memcpy(zeros, static_cast<const void*>(&table_end), word_bytes);

  const char* const doing = "finding a class's virtual tables";
  const auto [lock, stream] = device_.side_stream();
  void* constructor = nullptr;
  device_.check(code.locate(&constructor), doing);
  std::array<void*, 4> parameters{static_cast<void*>(&constructor), static_cast<void*>(&room),
                                  static_cast<void*>(&zeros), static_cast<void*>(&module)};
  device_.check(device_.api.launch(kernel, {}, stream, parameters.data()), doing);
  device_.check(device_.api.synchronize_stream(stream), doing);
  constructed found{nullptr, std::vector<std::uint64_t>(each / word_bytes)};
  std::memcpy(static_cast<void*>(&found.module), module, word_bytes);
  std::memcpy(found.words.data(), room, each);
  return found;
}

std::optional<std::vector<std::uint64_t>> graph_support::construct(const class_info& type, const void* module) {
  const device::scope active(device_);
  for (const listed_kernel* each = type.constructors; each != nullptr; each = each->next) {
    if (!constructed_.contains(each)) {
      const function_handle kernel = load(*each);
      if (kernel == nullptr) continue;
      constructed_[each] = run_constructor(kernel, *each, type);
    }
    if (constructed_[each].module == module) return constructed_[each].words;
  }
  return {};
}

void graph_support::check(launcher& on, const task& what, const checked_chunks& chunks) {
  for (const listed_kernel* each = graph_checkers; each != nullptr && checker_ == nullptr; each = each->next)
    checker_ = load(*each);
  if (checker_ == nullptr || chunks.count == 0) return;
  gpu_box box{};
  box.tag = on.tag(what.where, true);
  std::array<void*, 2> parameters{&box, const_cast<checked_chunks*>(&chunks)};
  device_.check(device_.api.launch(checker_, {{chunks.count}, {largest_loop_block}}, on.stream, parameters.data()),
                "launching a kernel");
}

void graph_support::reserve_stack(const task& what, std::size_t bytes) {
  if (bytes <= stack_bytes_.load(std::memory_order_acquire)) return;
  const device::scope active(device_);
  // Setting the limit waits for the whole device.
  const std::scoped_lock no_growth(device_.growth_mutex);
  const auto no_capture = device_.side_stream();
  driver& api = device_.api;
  std::size_t now = 0;
  const bool has_limit = api.set_limit.function != nullptr && api.get_limit(&now, driver::limit_of_stack) == success;
  // AMD's compiler gives a recursive kernel this much by itself.
  if (!has_limit) now = 16 << 10;
  if (now < bytes && (!has_limit || api.set_limit(driver::limit_of_stack, bytes) != success)) {
    throw out_of_memory(text("par: ", device_.facts.name, " cannot give each of its ", device_.resident_threads(),
                             " threads ", bytes_text(bytes), " of stack for the loop at ", place_text(what.where),
                             ". Free some of its memory, or ask par::stack for less"));
  }
  stack_bytes_ = std::max(now, bytes);
}

}  // namespace par::detail::gpu
