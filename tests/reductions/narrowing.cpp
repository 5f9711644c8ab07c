// A result's type never changes a value without a word.
#include <cstdint>
#include <par/half.hpp>

#include "support/support.hpp"

namespace narrowing {

struct larger {
  PAR_FN auto operator()(auto a, auto b) const { return a > b ? a : b; }
};

template <class T>
struct constantly {
  T value;
  PAR_FN T operator()(par::index_t /*i*/) const { return value; }
  PAR_FN T operator()(par::index_t /*row*/, par::index_t /*i*/) const { return value; }
};

struct element {
  template <class T>
  PAR_FN T operator()(par::index_t i, par::view<const T> values) const {
    return values[i];
  }
};

template <class Work>
bool is_refused(const Work& work) {
  return failure_of<par::kernel_error>(work).find("does not fit") != std::string::npos;
}

TEST_CASE("a value that does not fit the identity's type or the named one is an error") {
  const par::array<unsigned> sizes{3'000'000'000U, 5};
  CHECK(is_refused([&] { (void)par::reduce(sizes, 0, larger{}); }));
  CHECK(par::reduce(sizes, 0U, larger{}) == 3'000'000'000U);
  CHECK(is_refused([&] { (void)par::maximum<int>(sizes); }));
  CHECK(is_refused([&] { (void)par::argmax<int>(sizes); }));
  CHECK(is_refused([] { (void)par::sum<std::uint64_t>(3, constantly<int>{-1}); }));
  CHECK(par::minimum<std::int8_t>(3, constantly<std::int64_t>{-128}) == -128);
}

TEST_CASE("a total that outgrows a type narrower than the body's is an error") {
  const constantly<std::int64_t> billion{1'000'000'000};
  CHECK(par::sum<int>(2, billion) == 2'000'000'000);
  CHECK(is_refused([&] { (void)par::sum<int>(3, billion); }));
  const par::array<std::uint8_t> counts(2);
  const par::array<int> offsets{0, 255, 511};
  par::sum_into(counts, par::along(1, par::ndrange(2, 255)), constantly<int>{1});
  CHECK(counts[1] == 255);
  CHECK(is_refused([&] { par::sum_into(counts, par::along(1, par::ndrange(2, 256)), constantly<int>{1}); }));
  CHECK(is_refused([&] { par::sum_into<int>(counts.slice(0, 1), 256, constantly<int>{1}); }));
  CHECK(is_refused([&] { par::sum_into(counts, par::segments(offsets), constantly<int>{1}); }));
  CHECK(is_refused([&] {
    par::for_each(par::teams(2),
                  [=] __device__(par::team t, int y) { counts[y] = t.sum<std::uint8_t>(300, constantly<int>{1}); });
  }));
  // In the body's own type, integers wrap around as they do in a plain loop.
  CHECK(par::sum<std::uint8_t>(300, constantly<std::uint8_t>{1}) == 44);
}

TEST_CASE("argmin and argmax compare what the body returns") {
  const par::array<std::int64_t> times{1'700'000'000'000'000'100, 1'700'000'000'000'000'001, 1'700'000'000'000'000'101};
  const par::array<int> where(1);
  par::argmin_into(where, 3, element{}, par::view(times).read_only());
  CHECK(where[0] == 1);
  par::argmax_into(where, 3, element{}, par::view(times).read_only());
  CHECK(where[0] == 2);
  CHECK_THAT(failure_of([&] { (void)par::argmin<double>(times); }), mentions("would round an integer"));

  for (const double scale : {1.0, -1.0, 1e-60, 1e60}) {
    const double step = std::abs(scale) == 1 ? 0x1p-50 : 1e-3;
    const par::array<double> close{scale, scale + std::abs(scale) * step, scale - std::abs(scale) * step};
    CHECK(par::argmax<float>(close) == par::indexed<float>{static_cast<float>(scale), 1});
    CHECK(par::argmin<float>(close).index == 2);
    CHECK(par::argmin<par::half>(close).index == 2);
  }
}

TEST_CASE("an index that the output cannot hold is an error") {
  constexpr par::index_t far = (par::index_t{1} << 31) + 5;
  const par::array<int> where(1);
  CHECK_THAT(failure_of([&] { par::argmax_into(where, par::range(far - 10, far), constantly<int>{0}); }),
             mentions("can give the index 2147483652"));
  const par::array<par::index_t> offsets{far, far + 3}, highest{INT64_MAX - 9, INT64_MAX};
  CHECK(is_refused([&] { par::argmax_into(where, par::segments(offsets), constantly<int>{0}); }));
  CHECK_THAT(failure_of([&] { par::sum_into(where, par::segments(highest), constantly<int>{1}); }), mentions("2^61"));
}

}  // namespace narrowing
