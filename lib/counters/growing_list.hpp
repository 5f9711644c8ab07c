// The segments of lists that grow, in the host's memory or a GPU's.
#pragma once

#include "base/aligned_room.hpp"
#include "gpu/attempt.hpp"
#include "reductions/mailbox.hpp"

#include <par/detail/counters/raw_list.hpp>

#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace par::detail {

/// The memory that the lists of one launch may still take.
class growth_budget {
 public:
  /// `noun` names the lists in the error.
  growth_budget(backend& on, std::size_t item_size, std::string_view noun, const std::source_location& where)
      : on_(on), item_size_(item_size), noun_(noun), where_(where) {}

  std::size_t bytes_of(int segment) const { return item_size_ << segment; }
  /// Calls `allocate(bytes)`, which may give null, if the segment is within the budget.
  unsigned long long take(int segment, const std::function<std::byte*(std::size_t)>& allocate);
  /// An out_of_memory, once a segment has been refused.
  std::exception_ptr failure() const;

  std::mutex mutex;

 private:
  backend& on_;
  std::size_t item_size_, taken_ = 0;
  std::string_view noun_;
  std::source_location where_;
  /// The lowest that was refused, or 0.
  index_t refused_place_ = 0;
};

/// For the CPU and the simulator.
class host_list : list_segments, immovable {
 public:
  /// `capacity` is a power of two.
  host_list(growth_budget& budget, index_t capacity);

  raw_list raw() { return {blocks_.front().at(0), &pushed_, capacity_, this}; }

 private:
  friend void add_segment(list_segments& list, int number) noexcept;

  growth_budget& budget_;
  index_t capacity_;
  std::vector<aligned_room> blocks_;
  alignas(128) index_t pushed_ = 0;
};

namespace gpu {

/// Answers a kernel that asks for segments. Make it before the launch.
class segment_server : immovable {
 public:
  segment_server(attempt& launch, growth_budget& budget, std::size_t lists);
  ~segment_server();

  segment_requests* requests() const { return requests_.data(); }
  /// Returns once the stream is idle. If a segment was refused, the launch gets that as its failure.
  void serve();

 private:
  void answer(segment_requests& list);

  attempt& launch_;
  growth_budget& budget_;
  std::scoped_lock<std::mutex> alone_;
  mailbox::lease mailbox_;
  std::span<segment_requests> requests_;
  std::vector<std::byte*> segments_;
};

}  // namespace gpu
}  // namespace par::detail
