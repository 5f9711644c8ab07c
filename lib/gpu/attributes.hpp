// The facts about a GPU that both vendors give as numbered attributes.
#pragma once

#include "gpu/driver.hpp"

namespace par::detail::gpu {

/// `Attribute` holds a vendor's numbers, and `read(attribute)` gives 0 for one that its driver does not know.
template <class Attribute, class Read>
void read_attributes(const Read& read, hardware_facts& facts) {
  device_facts& general = facts.general;
  general.multiprocessors = read(Attribute::multiprocessors);
  general.warp_size = read(Attribute::warp_size);
  general.clock_mhz = read(Attribute::clock_khz) / 1000;
  general.unified_memory = read(Attribute::managed_memory) != 0;
  general.shares_host_memory = read(Attribute::integrated) != 0;
  general.concurrent_managed_access = read(Attribute::concurrent_managed_access) != 0;
  facts.threads_per_multiprocessor = read(Attribute::threads_per_multiprocessor);
  const auto read_extent = [&](auto... axes) { return extent3{static_cast<unsigned>(read(axes))...}; };
  facts.largest_block = read_extent(Attribute::block_x, Attribute::block_y, Attribute::block_z);
  facts.largest_grid = read_extent(Attribute::grid_x, Attribute::grid_y, Attribute::grid_z);
  facts.can_cooperate = read(Attribute::cooperative_launch) != 0;
  facts.has_pools = read(Attribute::memory_pools) != 0;
  facts.reads_pageable_memory = read(Attribute::pageable_memory_access) != 0;
}

}  // namespace par::detail::gpu
