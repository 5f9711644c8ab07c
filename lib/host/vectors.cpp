#include "host/vectors.hpp"

#include "base/settings.hpp"
#include "launch/overlap.hpp"
#include "memory/allocation.hpp"
#include "os/modules.hpp"
#include "os/os.hpp"

#include <par/detail/base/once.hpp>
#include <par/detail/host/vectors.hpp>
#include <par/detail/memory/vector_storage.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace par::detail {
namespace {

constinit std::atomic<vector_set> vector_limit{vector_set::avx512};

vector_set allowed_vectors() {
  constexpr std::array<std::string_view, 4> names{"off", "avx2", "avx512", "auto"};
  constexpr std::array sets{vector_set::none, vector_set::avx2, vector_set::avx512, vector_set::avx512};
  const int bits = os::vector_bits();
  return std::min(sets.at(settings::read_choice("PAR_CPU_VECTORS", names).value_or(3)), bits == 512 ? vector_set::avx512
                                                                                        : bits == 256
                                                                                            ? vector_set::avx2
                                                                                            : vector_set::baseline);
}

/// A body may reach a borrowed global by its name too, which a compiler takes to lie apart from every restrict word.
bool has_a_name(const use& handle) { return handle.array->is_borrowed() && os::is_in_static_storage(handle.address); }

}  // namespace

vector_set widest_vectors() {
  return std::min(once([] { return allowed_vectors(); }), vector_limit.load(std::memory_order_relaxed));
}

void host::limit_vectors(vector_set widest) { vector_limit = widest; }

vector_set host::vectors_for(binding& closure, const std::byte* bound) {
  const vector_set widest = widest_vectors();
  // The vectors of an object are never restrict words, so its loop's clone needs only to know that they are bound.
  if (!closure.objects().empty() && std::ranges::count(closure.objects().words(), indirect) > 0)
    return vector_set::none;
  const bool lie_apart = widest != vector_set::none && closure.what().body->closure.size <= largest_rebuilt_closure &&
                         handles_are_independent(closure) && !may_hold_pointer(closure, bound, os::is_mapped) &&
                         std::ranges::none_of(closure.uses(), has_a_name);
  return lie_apart ? widest : vector_set::none;
}

}  // namespace par::detail
