// What array handles call.
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "memory/allocation.hpp"
#include "memory/watchers.hpp"

#include <par/error.hpp>

#include <cstring>

namespace par::detail {
namespace {

void require_access(const allocation& array, const char* operation) {
  if (mode.guard != nullptr) require_host_access(text(operation, " of ", array.describe()), hold_it_by_value);
}

/// Runs `move` with the array locked. `doing` completes "while ...".
template <class Move>
void move_part(allocation& array, const char* operation, const char* doing, std::size_t bytes, const Move& move) {
  require_access(array, operation);
  const std::scoped_lock lock(array.mutex);
  try {
    move();
  } catch (...) {
    rethrow_while(text(doing, ' ', bytes_text(bytes), " of ", array.describe()));
  }
}

/// The address behind a handle that is bound.
std::byte* bound_address(reference handle, bool writable) {
  return handle.owner != nullptr ? handle.owner->reach({handle.data, writable}) : handle.data;
}

}  // namespace

control* allocate(const index_space& shape, std::size_t element_size, contents initial, memory kind) {
  refuse_inside_body("a new array");
  const std::size_t bytes = checked_bytes(shape, element_size);
  allocation_ptr array(new allocation(bytes, initial, kind));
  if (kind == memory::unified) {
    if (device_queue* const on = this_thread().current_queue().with_memory()) array->take_unified_memory(*on);
  }
  return array.release();
}

std::size_t checked_bytes(const index_space& shape, std::size_t element_size) {
  for (int axis = 0; axis < shape.rank; ++axis) {
    const range& along = shape.axes[axis];
    if (along.first() == 0 && along.step() == 1 && along.last() < 0) {
      throw error(text("par: an array cannot have the size ", shape_text(shape), "; each extent must be 0 or more"));
    }
  }
  const auto count = static_cast<std::size_t>(shape.size());
  if (count > INT64_MAX / element_size) {
    throw out_of_memory(text("par: ", shape_text(shape), " elements of ", bytes_text(element_size),
                             " are more than any machine can address; check the array's size"));
  }
  return count * element_size;
}

bool share(reference& copy) noexcept {
  allocation* const array = allocation_of(copy);
  if (array == nullptr) return true;
  if (mode.collecting != nullptr) return mode.collecting->try_bind(copy);
  array->retain();
  if (is_recording()) note_birth(&copy);
  return true;
}

void report_found(reference& copy, const layout& shape) noexcept { mode.collecting->add(copy, shape); }

void report_promises(control* owner, promises made) noexcept {
  if (mode.collecting != nullptr && allocation_of({nullptr, owner}) != nullptr) mode.collecting->add(made);
}

void release(control* owner) noexcept {
  if (allocation* const array = allocation_of({nullptr, owner})) array->release();
}

void note_birth(const void* handle) noexcept { static_cast<handle_watcher*>(mode.guard)->note_birth(handle); }

void note_reassignment(const void* handle, reference before, reference after) noexcept {
  static_cast<handle_watcher*>(mode.guard)->note_reassignment(handle, before, after);
}

void read_bytes(reference from, void* to, std::size_t bytes) {
  if (bytes == 0) return;
  allocation* const array = allocation_of(from);
  if (array == nullptr) return static_cast<void>(std::memmove(to, bound_address(from, false), bytes));
  move_part(*array, "a host read", "reading", bytes, [&] { array->read(from.offset(), to, bytes); });
}

void write_bytes(reference to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  allocation* const array = allocation_of(to);
  if (array == nullptr) return static_cast<void>(std::memmove(bound_address(to, true), from, bytes));
  move_part(*array, "a host write", "writing", bytes, [&] { array->write(to.offset(), from, bytes); });
}

bool should_write_alone(reference array) {
  allocation* const whole = allocation_of(array);
  return whole != nullptr && whole->writable.load(std::memory_order_acquire) == nullptr && !whole->is_worth_opening();
}

void copy_bytes(reference from, reference to, std::size_t bytes) {
  allocation* const source = allocation_of(from);
  allocation* const target = allocation_of(to);
  if (source == nullptr) return write_bytes(to, bound_address(from, false), bytes);
  if (target == nullptr) return read_bytes(from, bound_address(to, true), bytes);
  require_access(*source, "a copy");
  const std::scoped_lock lock(source->mutex, target->mutex);
  try {
    target->copy_from(*source, from.offset(), to.offset(), bytes);
  } catch (...) {
    rethrow_while(text("copying ", source->describe(), " to ", target->describe()));
  }
}

void swap_memory(reference one, reference other) {
  allocation &first = *allocation_of(one), &second = *allocation_of(other);
  const std::scoped_lock lock(first.mutex, second.mutex);
  first.swap_memory(second);
}

void resize_memory(reference array, std::size_t bytes, std::size_t kept) {
  const allocation_ptr larger(new allocation(bytes, contents::undefined));
  if (kept > 0) copy_bytes(array, {nullptr, larger.get()}, kept);
  swap_memory(array, {nullptr, larger.get()});
}

bool share_memory(reference one, reference other) {
  allocation *const first = allocation_of(one), *const second = allocation_of(other);
  if (first == second || first == nullptr || second == nullptr) return true;
  if (is_simulating()) require_access(*first, "a copy");
  const std::scoped_lock lock(first->mutex, second->mutex);
  return first->overlaps(*second);
}

bool open_if_within(reference array, const void* start, std::size_t bytes) {
  allocation* const whole = allocation_of(array);
  if (whole == nullptr) return true;
  require_access(*whole, "a host read");
  {
    const std::scoped_lock lock(whole->mutex);
    if (!whole->overlaps(start, bytes)) return false;
  }
  whole->open_on_host(intent::write);
  return true;
}

bool is_on_host(reference array) {
  allocation* const whole = allocation_of(array);
  if (whole == nullptr) return true;
  require_access(*whole, "a host read");
  const std::scoped_lock lock(whole->mutex);
  return whole->is_on_host() && !whole->is_device_only();
}

void prefetch(reference array) {
  allocation* const whole = allocation_of(array);
  // A replay places its arrays itself.
  if (whole == nullptr || whole->bytes() == 0 || is_recording()) return;
  require_access(*whole, "prefetch()");
  device_queue* const on = this_thread().current_queue().definite().with_memory();
  if (on == nullptr)
    return whole->is_device_only() ? static_cast<void>(whole->open_on_host(intent::read)) : whole->bring_to_host();
  const std::scoped_lock lock(whole->mutex);
  try {
    whole->prefetch(*on);
  } catch (...) {
    rethrow_while(text("prefetching ", whole->describe()));
  }
  this_thread().note_use(*on);
}

void flush(reference array) {
  allocation* const whole = allocation_of(array);
  if (whole == nullptr) return;
  require_access(*whole, "flush()");
  whole->flush();
}

std::byte* expose(reference array, bool writing) {
  allocation* const whole = allocation_of(array);
  if (whole == nullptr) return bound_address(array, writing);
  require_access(*whole, "device_data()");
  if (whole->bytes() == 0) return nullptr;
  device_queue* const on = this_thread().current_queue().definite().with_memory();
  if (on == nullptr) return whole->open_on_host(writing ? intent::write : intent::read) + array.offset();
  const std::scoped_lock lock(whole->mutex);
  this_thread().note_use(*on);
  try {
    return whole->expose(*on, writing) + array.offset();
  } catch (...) {
    rethrow_while(text("moving ", whole->describe(), " to ", on->device().facts.name, " for device_data()"));
  }
}

void set_name(reference array, std::string_view name) {
  if (allocation* const whole = allocation_of(array)) whole->set_name(name);
}

std::string name_of(reference array) {
  const allocation* const whole = allocation_of(array);
  return whole != nullptr ? whole->name() : std::string();
}

}  // namespace par::detail
