// Work that only asks whether a body can take its indices.
#include "launch/submit.hpp"
#include "launch/work.hpp"

#include <par/detail/algorithms/native.hpp>

namespace par::detail {
namespace {

/// Its check says that there is nothing to do.
class index_check final : public work {
 public:
  using work::work;

  std::unique_ptr<work> clone() const override { return std::make_unique<index_check>(*this); }
  bool check(const signature& body, backend& /*on*/) const override {
    check_indices(space, body, what.where);
    return false;
  }

  void run_on_host(const void* /*closure*/) const override {}
  void simulate(const void* /*closure*/, sim::context& /*checks*/) const override {}
  void load_on_gpu(gpu::device& /*on*/) const override {}
  void run_on_gpu(gpu::launcher& /*on*/, binding& /*closure*/) const override {}
  std::optional<std::uint64_t> gpu_plan(gpu::launcher& /*on*/, binding& /*closure*/) const override { return 0; }
};

}  // namespace

void require_indices_fit(const task& what, const index_space& space) { submit(index_check(what, space)); }

}  // namespace par::detail
