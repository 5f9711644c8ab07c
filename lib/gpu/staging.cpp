#include "gpu/staging.hpp"

#include "base/pool.hpp"
#include "gpu/device.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>

namespace par::detail::gpu {
namespace {

constexpr std::size_t slab_bytes = std::size_t{2} << 20;
constexpr std::size_t most_lanes = 12;

constexpr const char* uploading = "copying to it";
constexpr const char* downloading = "copying from it";

}  // namespace

void staging::upload(std::byte* to, const std::byte* from, std::size_t bytes, stream_handle stream) {
  if (run_in_lanes({to, from, bytes, stream, true})) return;
  device_.check(device_.api.copy(to, from, bytes, stream), uploading);
  // The driver takes a copy of ordinary memory, but reads pinned memory later, in place.
  if (device_.api.knows_address(from)) device_.check(device_.api.synchronize_stream(stream), uploading);
}

void staging::download(std::byte* to, const std::byte* from, std::size_t bytes, stream_handle stream) {
  if (run_in_lanes({to, from, bytes, stream, false})) return;
  device_.check(device_.api.copy(to, from, bytes, stream), downloading);
  device_.check(device_.api.synchronize_stream(stream), downloading);
}

bool staging::run_in_lanes(const transfer& job) {
  const std::size_t wanted =
      std::min({job.bytes / slab_bytes, most_lanes, static_cast<std::size_t>(host::thread_count())});
  if (wanted < 2 || device_.api.knows_address(job.is_upload ? job.from : job.to)) return false;
  // The slabs serve every stream, so they must not be held up behind this one's loops.
  if (!job.is_upload) device_.check(device_.api.synchronize_stream(job.stream), downloading);
  const std::scoped_lock lock(mutex_);
  add_lanes(wanted);
  const std::size_t lanes = std::min(wanted, lanes_.size());
  if (lanes == 0) return false;

  const std::size_t share = (job.bytes / lanes + 4096) / 4096 * 4096;
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto run_lane = [&](index_t number, index_t /*end*/, int /*thread*/) {
    try {
      const device::scope active(device_);
      const std::size_t first = std::min(static_cast<std::size_t>(number) * share, job.bytes);
      const transfer part{job.to + first, job.from + first, std::min(share, job.bytes - first), job.stream,
                          job.is_upload};
      job.is_upload ? upload_part(lanes_[number], part) : download_part(lanes_[number], part);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    return true;
  };
  host::pool::instance().run(0, static_cast<index_t>(lanes), {}, host::chunk_function(run_lane));
  if (failure) std::rethrow_exception(failure);
  return true;
}

void staging::add_lanes(std::size_t count) {
  if (lanes_.size() >= count) return;
  std::byte* memory = device_.allocate_host((count - lanes_.size()) * 2 * slab_bytes);
  while (memory != nullptr && lanes_.size() < count) {
    lane fresh;
    for (slab& each : fresh) {
      each.memory = memory;
      memory += slab_bytes;
      device_.check(device_.api.create_event(&each.free, driver::event_without_timing), "making an event");
    }
    lanes_.push_back(fresh);
  }
}

void staging::upload_part(lane& slabs, const transfer& part) {
  driver& api = device_.api;
  for (std::size_t done = 0; done < part.bytes; done += slab_bytes) {
    const std::size_t bytes = std::min(slab_bytes, part.bytes - done);
    std::swap(slabs[0], slabs[1]);
    device_.check(api.synchronize_event(slabs[0].free), uploading);
    std::memcpy(slabs[0].memory, part.from + done, bytes);
    device_.check(api.copy(part.to + done, slabs[0].memory, bytes, part.stream), uploading);
    device_.check(api.record_event(slabs[0].free, part.stream), uploading);
  }
}

void staging::download_part(lane& slabs, const transfer& part) {
  driver& api = device_.api;
  const auto bytes_at = [&](std::size_t offset) { return std::min(slab_bytes, part.bytes - offset); };
  const auto request = [&](const slab& into, std::size_t offset) {
    if (offset >= part.bytes) return;
    device_.check(api.synchronize_event(into.free), downloading);
    device_.check(api.copy(into.memory, part.from + offset, bytes_at(offset), part.stream), downloading);
    device_.check(api.record_event(into.free, part.stream), downloading);
  };
  request(slabs[0], 0);
  for (std::size_t done = 0; done < part.bytes; done += slab_bytes) {
    request(slabs[1], done + slab_bytes);
    device_.check(api.synchronize_event(slabs[0].free), downloading);
    std::memcpy(part.to + done, slabs[0].memory, bytes_at(done));
    std::swap(slabs[0], slabs[1]);
  }
}

}  // namespace par::detail::gpu
