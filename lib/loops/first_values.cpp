// The values that an array starts with. One that is made inside a recording starts afresh in each replay.
#include "gpu/launcher.hpp"
#include "launch/submit.hpp"
#include "memory/allocation.hpp"

#include <par/detail/launch/closure.hpp>
#include <par/view.hpp>

#include <algorithm>
#include <cstring>

namespace par::detail {
namespace {

struct restart {
  view<std::byte> array;
  /// Empty for zeros.
  view<const std::byte> values;

  std::byte* to() const { return reference_of(array).data; }
  const std::byte* from() const { return values.empty() ? nullptr : reference_of(values).data; }
  std::size_t bytes() const { return static_cast<std::size_t>(array.size()); }
};

class restart_work final : public work {
 public:
  using work::work;
  std::unique_ptr<work> clone() const override { return std::make_unique<restart_work>(*this); }

  void run_on_host(const void* bound) const override {
    const restart& own = of(bound);
    own.from() != nullptr ? std::memcpy(own.to(), own.from(), own.bytes()) : std::memset(own.to(), 0, own.bytes());
  }
  void simulate(const void* bound, sim::context& /*checks*/) const override { run_on_host(bound); }

  void run_on_gpu(gpu::launcher& on, binding& closure) const override {
    const restart& own = of(gpu::bind_for_gpu(closure));
    gpu::driver& api = on.device.api;
    on.device.check(own.from() != nullptr ? api.copy(own.to(), own.from(), own.bytes(), on.stream)
                                          : api.set_bytes(own.to(), 0, own.bytes(), on.stream),
                    "starting an array afresh");
  }
  std::optional<std::uint64_t> gpu_plan(gpu::launcher& /*on*/, binding& /*closure*/) const override { return 0; }

 private:
  static const restart& of(const void* bound) { return static_cast<const closure<restart>*>(bound)->body; }
};

template <class Byte>
view<Byte> all_bytes(allocation& array) {
  return {reference{nullptr, &array}, {{{static_cast<index_t>(array.bytes())}}, {{1}}}};
}

void record_restart(const restart& what) {
  static site memory;
  static const body_type body{closure_type_of<closure<restart>>(),
                              &memory,
                              [](const void* /*closure*/) { return signature{}; },
                              nullptr,
                              nullptr,
                              true};
  const closure<restart> whole{what};
  submit(restart_work({&body, &whole, std::source_location::current(), nullptr, 0, true}));
}

}  // namespace

void initialise(reference array, const void* element, std::size_t element_size) {
  allocation& whole = *allocation_of(array);
  if (whole.bytes() == 0) return;
  const std::span pattern(static_cast<const std::byte*>(element), element != nullptr ? element_size : 0);
  const bool is_zero = std::ranges::all_of(pattern, [](std::byte each) { return each == std::byte{}; });
  if (!is_zero) whole.start_with(pattern);
  if (!is_recording()) return;
  const allocation_ptr values(new allocation(is_zero ? 0 : whole.bytes(), contents::zero));
  if (!is_zero) values->start_with(pattern);
  record_restart({all_bytes<std::byte>(whole), all_bytes<const std::byte>(*values)});
}

}  // namespace par::detail
