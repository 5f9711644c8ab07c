// host error: each part of the view's tuple as a parameter
#include <par/ranges.hpp>

void run(const par::array<int>& a) {
  par::for_each(ranges::views::zip(a, a), [] __device__(std::tuple<int, int>) {});
}
