// error: this view cannot run on a device
#include <par/ranges.hpp>
#include <range/v3/view/filter.hpp>

void run() {
  par::for_each(ranges::views::iota(0, 9) | ranges::views::filter([](int i) { return i > 4; }), [] __device__(int) {});
}
