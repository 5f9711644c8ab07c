// Fails each allocation, copy and launch of a mixed workload in turn.
#include <functional>
#include <regex>
#include <utility>

#include "memory/kinds.hpp"
#include "sim/faults.hpp"

namespace injection {

namespace sim = par::detail::sim;
using values = std::vector<int>;
constexpr int count = 16;

struct add_to {
  PAR_FN void operator()(int i, par::view<int> to, par::view<const int> from) const { to[i] += from[i]; }
};

struct workload {
  struct step {
    /// The one array that it writes, or -1.
    int written;
    std::function<void()> run;
  };

  par::memory kind;
  values lent = values(count, 100), owned = values(count, 1000);
  std::vector<par::view<int>> arrays{par::array<int>(values(count, 1)), par::array<int>(count, kind),
                                     par::array<int>(values(count, 10), kind), par::borrow(owned)};
  par::stream other{};

  void add(int to, int from) { par::for_each(count, add_to{}, arrays[to], arrays[from]); }

  std::vector<step> steps() {
    return {
        {1, [this] { add(1, 0); }},
        {2, [this] { arrays[2].slice(0, 8).fill(3); }},
        {3, [this] { add(3, 1); }},
        {0, [this] { arrays[0].set(2, arrays[3].get(5)); }},
        {1, [this] { kind == par::memory::device ? arrays[1].set(4, 1) : static_cast<void>(arrays[1][4] += 1); }},
        {2, [this] { par::for_each(count, add_to{}, arrays[2], std::as_const(lent)); }},
        {-1, [this] { par::for_each(count, add_to{}, lent, arrays[1]); }},
        {0, [this] { par::copy(arrays[2].clone(), arrays[0]); }},
        {1, [this] { par::record([this] { add(1, 2); }).replay(2); }},
        {3,
         [this] {
           const auto guard = par::use(other);
           add(3, 0);
         }},
        {-1, [this] { arrays[2].prefetch(); }},
        {2, [this] { arrays[2].fill(7); }},
        {-1, [this] { arrays[3].flush(); }},
        {0, [this] { par::copy(arrays[1].slice(0, count, 2), arrays[0].slice(8, count)); }},
    };
  }

  std::vector<values> contents() const {
    std::vector<values> all;
    all.reserve(arrays.size());
    for (const auto& each : arrays) all.push_back(each.to_vector());
    return all;
  }
};

/// What the arrays hold after the first `steps` steps, with no fault.
std::vector<values> contents_after(par::memory memory, std::size_t steps) {
  workload clean{memory};
  const auto all = clean.steps();
  for (std::size_t done = 0; done < steps; ++done) all[done].run();
  return clean.contents();
}

/// Returns false once the workload has fewer than `number` such operations.
bool survives_fault(par::memory memory, sim::operation kind, long number) {
  workload faulty{memory};
  const auto steps = faulty.steps();
  std::size_t done = 0;
  std::string message;
  bool was_out_of_memory = false;
  sim::inject_fault(kind, number);
  try {
    for (; done < steps.size(); ++done) steps[done].run();
  } catch (const par::error& failure) {
    message = failure.what();
    was_out_of_memory = dynamic_cast<const par::out_of_memory*>(&failure) != nullptr;
  }
  if (!sim::clear_fault()) return false;

  CAPTURE(memory, number, done, message);
  if (done == steps.size()) {
    // An array that was in host memory already has stayed there.
    CHECK(kind == sim::operation::allocation);
    CHECK(faulty.contents() == contents_after(memory, done));
    return true;
  }
  CHECK(was_out_of_memory == (kind == sim::operation::allocation));
  CHECK_THAT(message, mentions(was_out_of_memory ? "wanted" : "injected"));
  // It says what par was doing: to which loop, or to which memory of what size.
  static const std::regex loop("the loop at .*injection.cpp:[0-9]+ did not launch"),
      memory_at_work("\n  while [a-z]+ing .*(an unnamed array|borrowed memory) \\((32|64) bytes\\)");
  CHECK(std::regex_search(message, kind == sim::operation::launch ? loop : memory_at_work));
  auto found = faulty.contents(), wanted = contents_after(memory, done);
  if (steps[done].written >= 0) found[steps[done].written] = wanted[steps[done].written];
  CHECK(found == wanted);
  CHECK(failure_of([&] { faulty.add(0, 1); }).empty());
  return true;
}

/// Runs what any queue still holds, frees included.
std::size_t live_blocks() {
  for (par::detail::queue* const each : par::detail::all_queues()) each->wait();
  return sim::live_blocks();
}

void inject_every_fault(par::memory memory) {
  const std::size_t blocks = live_blocks();
  for (const auto kind : {sim::operation::allocation, sim::operation::copy, sim::operation::launch}) {
    long number = 1;
    for (; survives_fault(memory, kind, number); ++number) {
      CHECK(live_blocks() == blocks);
      CHECK(par::simulator().memory_held() == 0);
    }
    // Where arrays are used in place, one copy is left: the one that the workload asks for.
    CHECK(number > (kind == sim::operation::copy && !device_copies() ? 1 : 5));
  }
}

TEST_CASE("every injected fault gives the right error, leaks nothing and spares the other arrays", "[sim]") {
  for (const std::size_t room : {SIZE_MAX, std::size_t{2} * count * sizeof(int), std::size_t{count} * sizeof(int)}) {
    const memory_limit limit(room);
    for (const par::memory memory : testable_kinds()) {
      if (memory != par::memory::device || room == SIZE_MAX) inject_every_fault(memory);
    }
  }
}

}  // namespace injection
