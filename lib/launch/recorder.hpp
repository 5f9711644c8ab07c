// Collects the loops inside par::record.
#pragma once

#include "launch/recording.hpp"

#include <memory>
#include <source_location>
#include <unordered_map>
#include <unordered_set>

namespace par::detail {

/// While one lives, its thread records loops and cannot touch arrays from the host.
class recorder final : public handle_watcher, immovable {
 public:
  explicit recorder(std::source_location where);
  ~recorder();

  /// `wanted` is the queue that the work asks for.
  void add(const work& job, queue& wanted);

  void note_reassignment(const void* handle, reference before, reference after) noexcept override;
  void note_birth(const void* handle) noexcept override;

  /// Throws if a handle that the loops used now names other elements.
  std::shared_ptr<recording> finish();

 private:
  struct reassignment {
    reference before, after;
  };

  std::shared_ptr<recording> loops_;
  queue& first_queue_;
  /// By the handle's address.
  std::unordered_map<const void*, reassignment> reassigned_;
  /// Handles that were made inside the recording. The next round would make them again, so they may change.
  std::unordered_set<const void*> born_;
};

}  // namespace par::detail
