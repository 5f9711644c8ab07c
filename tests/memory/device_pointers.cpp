// Addresses on the device, given to other code and taken from it.
#include <cstring>

#include "kinds.hpp"

namespace device_pointers {

using grid = par::array<int, 2>;
constexpr int one_in_each_byte = 0x01010101;

/// What another library might do with device_data().
void set_bytes_to_one(int* on_device, std::size_t count) {
#if PAR_DETAIL_GPU_COMPILER
  if (par::current_device().is_gpu()) {
    const auto stream = static_cast<PAR_DETAIL_RUNTIME(Stream_t)>(par::current_stream().native());
    REQUIRE(PAR_DETAIL_RUNTIME(MemsetAsync)(on_device, 1, count * sizeof(int), stream) == PAR_DETAIL_RUNTIME(Success));
    return;
  }
#endif
  std::memset(on_device, 1, count * sizeof(int));
}

TEST_CASE("other code works on device_data() between two loops") {
  for (const par::memory kind : testable_kinds()) {
    CAPTURE(kind);
    const grid a(2, 2, kind);
    add(a, a);
    CHECK(bytes_moved_by([&] { set_bytes_to_one(a.row(1).device_data(), 2); }) == 0);
    const auto guard = par::use(par::stream());
    add(a, a);
    CHECK(a.to_vector() == std::vector{3, 3, 2 * one_in_each_byte + 1, 2 * one_in_each_byte + 1});
  }
}

TEST_CASE("what other code writes to unwritten memory counts as written") {
  const auto a = par::empty<int>(1, 2);
  set_bytes_to_one(a.device_data(), 2);
  add(a, a);
  CHECK(a(0, 1) == 2 * one_in_each_byte + 1);
}

TEST_CASE("a read-only address leaves the host's copy current, and any address stays put", "[device]") {
  const memory_limit limit(16);
  const grid a(2, 2, par::memory::mirrored), other(2, 2, par::memory::mirrored);
  a(0, 0) = 4;
  const int* const address = a.read_only().device_data();
  CHECK(bytes_moved_by([&] { CHECK(a.read_only()(0, 0) == 4); }) == 0);
  add(other, other);
  CHECK(bytes_moved_by([&] { CHECK(a.device_data() == address); }) == 0);
}

TEST_CASE("device_data() refuses gaps and recordings, and is null for no elements") {
  const grid a(2, 2);
  CHECK_THAT(failure_of([&] { a.transposed().device_data(); }), mentions("device_data()") && mentions("clone()"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::record([&] { a.device_data(); })); }), mentions("par::record"));
  CHECK(par::array<int>(0).device_data() == nullptr);
  CHECK(par::array<int>().device_data() == nullptr);
}

TEST_CASE("borrowed device memory is used in place, and is finished with when its last handle goes") {
  const grid owner(3, 4, par::memory::device);
  int* const address = owner.device_data();
  {
    const auto inner = par::borrow_device(address + 1, par::ndrange(3, 2), 4 * sizeof(int));
    const auto guard = par::use(par::stream());
    CHECK(bytes_moved_by([&] { add(inner, inner); }) == 0);
    inner.set(2, 1, 7);
    CHECK(inner.to_vector() == std::vector{1, 1, 1, 1, 1, 7});
    CHECK_THAT(failure_of([&] { inner(0, 0) = 1; }), mentions("device memory"));
    add(inner, inner);
  }
  CHECK(owner.to_vector() == std::vector{0, 3, 3, 0, 0, 3, 3, 0, 0, 3, 15, 0});
  const auto whole = par::borrow_device(address, 12);
  par::copy(par::array<int>(12), whole);
  whole.flush();
  CHECK(owner.get(2, 2) == 0);
}

TEST_CASE("borrowed device memory stays on its device", "[device]") {
  const par::array<int> owner(4, par::memory::device);
  const auto borrowed = par::borrow_device(owner.device_data(), 4);
  const auto guard = par::use(par::cpu());
  CHECK_THAT(failure_of([&] { borrowed.fill(1); }), mentions("cannot leave it") && mentions("par::copy"));
  CHECK(borrowed.get(3) == 0);
}

TEST_CASE("borrow_device refuses host memory, a shape past the block, and a pitch that splits elements", "[sim]") {
  std::vector<int> on_host(4);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow_device(on_host.data(), 4)); }),
             mentions("par::borrow takes"));
  const par::array<int> owner(4, par::memory::device);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow_device(owner.device_data(), 6)); }),
             mentions("Check the shape"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::borrow_device(owner.device_data(), par::ndrange(2, 1), 6)); }),
             mentions("no multiple"));
}

#ifdef __CUDACC__
TEST_CASE("a stream of the caller's waits for par's, and par's for it", "[gpu]") {
  cudaStream_t own = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking) == cudaSuccess);
  // Large enough that each step is still running when the next is queued.
  constexpr int side = 8192;
  const grid a(side, side), b(side, side);
  int* const target = b.device_data();
  for (int round = 0; round < 8; ++round) add(a, a);
  const int* const source = a.read_only().device_data();
  par::current_stream().run_before(own);
  for (int round = 0; round < 8; ++round) {
    REQUIRE(cudaMemcpyAsync(target, source, a.size() * sizeof(int), cudaMemcpyDeviceToDevice, own) == cudaSuccess);
  }
  par::current_stream().run_after(own);
  add(b, b);
  REQUIRE(cudaStreamSynchronize(own) == cudaSuccess);
  CHECK(par::count_if(b.shape(), [=] __device__(int y, int x) { return b(y, x) != 511; }) == 0);
  REQUIRE(cudaStreamDestroy(own) == cudaSuccess);
}
#endif

}  // namespace device_pointers
