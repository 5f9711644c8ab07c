#include "sim/overwriting.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"

#include <par/detail/base/arithmetic.hpp>
#include <par/error.hpp>

#include <algorithm>

namespace par::detail::sim {
namespace {

/// Read as numbers of any type, these bytes are large and positive, large and negative, odd and even, and the ends of
/// their range. The first trial has zeros.
constexpr std::array<std::uint8_t, 5> other_old_bytes{0x4B, 0xCA, 0x7F, 0x80, 0xFF};

}  // namespace

os::trial_result overwrite_check::try_old_values(const overwritten_elements& promised, index_t count,
                                                 std::span<const std::byte> old_values) {
  const std::span<std::byte> elements(promised.start, promised.count * promised.size);
  const auto prepare = [&] {
    std::ranges::fill(elements, std::byte{});
    std::ranges::copy(old_values.first(count * promised.size), promised.start);
  };
  return trials_.digest_after(prepare, elements, promised.size);
}

void overwrite_check::find_broken(const overwritten_elements& promised) {
  const os::trial_result usual = try_old_values(promised, 0, {});
  // A launch that fails anyway has its own report.
  if (usual.how != os::trial_result::kind::ended || usual.value == 0) return;
  const auto matter = [&](std::span<const std::byte> old_values) {
    if (old_values.empty() || try_old_values(promised, promised.count, old_values) == usual) return false;
    // The body may not repeat itself at all.
    if (try_old_values(promised, 0, {}) != usual) return true;
    const index_t harmless = first_not(index_t{0}, promised.count - 1, [&](index_t last) {
      return try_old_values(promised, last + 1, old_values) == usual;
    });
    stale_ = {promised.memory, promised.start + harmless * promised.size, promised.first + harmless};
    return true;
  };
  const std::size_t bytes = promised.count * promised.size;
  for (const std::uint8_t old_byte : other_old_bytes) {
    if (matter(std::vector(bytes, std::byte{old_byte}))) return;
  }
  // A body that looks for one value shows only with the real ones, which are on the host or still on the device.
  matter(promised.old_values.empty() ? std::vector(promised.start, promised.start + bytes) : promised.old_values);
}

void overwrite_check::report_use(const std::string& element) {
  throw body_fault(text("par: ", element,
                        " is read before it is written, or is written only in part, so its old value matters. Pass it "
                        "without par::overwrite"));
}

void overwrite_check::judge(const std::source_location& where) const {
  if (stale_.memory == nullptr) return;
  throw kernel_error(
      text("par: element ", stale_.number, " of ", stale_.memory->noun(),
           ", counted through its rows, is never written, but par::overwrite has given up its old value. "
           "Write every element, slice the argument, or pass it without par::overwrite\n  in the loop at ",
           place_text(where)));
}

}  // namespace par::detail::sim
