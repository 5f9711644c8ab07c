#include <par/dlpack.hpp>
// After the bridge, which has to compile alone.
#include "memory/kinds.hpp"

namespace with_dlpack {

/// Another library's tensor of 2 x 3 numbers on the host.
struct producer {
  std::vector<int> values = std::vector<int>(12);
  std::array<std::int64_t, 2> shape{2, 3}, strides{3, 1};
  /// What the values were when the deleter ran.
  std::vector<std::vector<int>> deletions;
  DLManagedTensor tensor{{values.data(), {kDLCPU, 0}, 2, par::dlpack_type<int>, shape.data(), strides.data(), 0},
                         this,
                         [](DLManagedTensor* self) {
                           auto& owner = *static_cast<producer*>(self->manager_ctx);
                           owner.deletions.push_back(owner.values);
                         }};

  template <class T = int, int Rank = 2>
  std::string refusal() {
    return failure_of([this] { static_cast<void>(par::from_dlpack<T, Rank>(&tensor)); });
  }
};

void number(const par::view<int, 2>& to) {
  par::for_each(to.shape(), [=] __device__(int y, int x) { to(y, x) = 3 * y + x + 1; });
}

TEST_CASE("any strides reach the right elements, and the deleter runs once they hold the results") {
  struct example {
    std::array<std::int64_t, 2> strides;
    std::size_t first;
    std::vector<int> wanted;
  };
  for (const example& each : {example{{3, 1}, 2, {0, 0, 1, 2, 3, 4, 5, 6, 0, 0, 0, 0}},
                              example{{1, 4}, 0, {1, 4, 0, 0, 2, 5, 0, 0, 3, 6, 0, 0}},
                              example{{6, 2}, 1, {0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6}},
                              example{{-5, -1}, 8, {0, 6, 5, 4, 0, 0, 3, 2, 1, 0, 0, 0}}}) {
    producer other;
    other.strides = each.strides;
    other.tensor.dl_tensor.byte_offset = each.first * sizeof(int);
    {
      const auto kept = par::from_dlpack<int, 2>(&other.tensor).slice(0, 2);
      number(kept);
      CHECK(other.deletions.empty());
    }
    CHECK(other.deletions == std::vector<std::vector<int>>{each.wanted});
  }
}

TEST_CASE("no strides mean row-major, no axes mean one element, and a repeated element is read-only") {
  producer other;
  other.values[4] = 7;
  other.strides = {0, 2};
  CHECK_THAT(other.refusal(), mentions("stride of 0"));
  CHECK(par::from_dlpack<const int, 2>(other.tensor.dl_tensor).clone().to_vector() == std::vector{0, 0, 7, 0, 0, 7});
  other.tensor.dl_tensor.strides = nullptr;
  CHECK(par::from_dlpack<int, 2>(other.tensor.dl_tensor)(1, 1) == 7);
  other.tensor.dl_tensor.ndim = 0;
  CHECK(par::from_dlpack<int>(other.tensor.dl_tensor).size() == 1);
}

TEST_CASE("a tensor that does not fit is named, and stays its owner's") {
  producer other;
  CHECK_THAT(other.refusal<par::half>(), mentions("holds int32") && mentions("asks for float16"));
  CHECK_THAT((other.refusal<int, 3>()), mentions("on 2 axes"));
  other.tensor.dl_tensor.device = {kDLCUDA, 77};
  CHECK_THAT(other.refusal(), mentions("cuda:77") && mentions("par::use"));
  other.tensor.dl_tensor.device = {kDLMetal, 0};
  CHECK_THAT(other.refusal(), mentions("type 8"));
  other.shape = {2, -3};
  CHECK_THAT(other.refusal(), mentions("0 or more"));
  CHECK(other.deletions.empty());
}

TEST_CASE("an exported view describes itself, outlives its handles and comes back without a copy") {
  DLManagedTensor* tensor = nullptr;
  {
    const par::array<int, 2> gone(3, 2);
    number(gone.transposed());
    tensor = par::to_dlpack(gone.transposed());
  }
  const DLTensor& about = tensor->dl_tensor;
  CHECK(std::vector{about.shape[0], about.shape[1], about.strides[0], about.strides[1]} ==
        std::vector<std::int64_t>{2, 3, 1, 2});
  CHECK((about.device.device_type == kDLCPU) != par::current_device().is_gpu());
  const auto back = par::from_dlpack<int, 2>(tensor);
  // Off a GPU the tensor is the host's copy, which the simulator has to fetch.
  CHECK(about.data == (par::current_device().is_gpu() ? back.transposed().device_data() : back.transposed().data()));
  CHECK(bytes_moved_by([&] { add(back, back); }) == (on_simulator() ? 6 * 4 : 0));
  CHECK(back.to_vector() == std::vector{3, 5, 7, 9, 11, 13});
}

TEST_CASE("a read-only array goes out as a copy, in the form that cannot mark it") {
  const par::array<int, 2> mine(2, 3);
  const auto theirs = par::from_dlpack<int, 2>(par::to_dlpack(mine.read_only()));
  number(theirs);
  CHECK(theirs.get(1, 2) == 6);
  CHECK(mine.get(1, 2) == 0);
}

TEST_CASE("halves go out and come in") {
  const par::array<par::half> halves{1.5, -2};
  DLManagedTensor* const tensor = par::to_dlpack(halves);
  CHECK(std::vector<int>{tensor->dl_tensor.dtype.code, tensor->dl_tensor.dtype.bits} == std::vector<int>{kDLFloat, 16});
  CHECK(par::from_dlpack<par::half>(tensor).get(0) == 1.5);
  DLManagedTensor* const wide = par::to_dlpack(par::array<par::bfloat16>{0x1p100});
  CHECK(wide->dl_tensor.dtype.code == kDLBfloat);
  CHECK(par::from_dlpack<par::bfloat16>(wide).get(0) == 0x1p100);
}

#ifdef DLPACK_MAJOR_VERSION
TEST_CASE("a versioned tensor says whether it may be written") {
  auto* const tensor = par::to_dlpack<DLManagedTensorVersioned>(par::array<int>{4}.read_only());
  CHECK_THAT(failure_of([&] { static_cast<void>(par::from_dlpack<int>(tensor)); }), mentions("read-only"));
  CHECK(par::from_dlpack<const int>(tensor).get(0) == 4);
}
#endif

}  // namespace with_dlpack
