// The library's side of an array handle: the part that does not depend on the element type.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/mode.hpp>
#include <par/memory.hpp>
#include <par/space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace par::detail {

/// One use of a handle on the host.
struct access {
  std::byte* data;  // the handle's own
  bool writable;
  std::size_t element_size = 0;
  int rank = 0;  // 0 when every element is asked for, as by data()
  index_t index[max_rank] = {};
  index_t extent[max_rank] = {};
  index_t element = 0;  // counted from `data`
  bool scalar = false;  // the element has no members that could be used apart
  /// Sets the bits of an element's room that are not padding. Null if the compiler cannot say.
  void (*mark_value_bits)(void* room) = nullptr;
};

/// What a handle asks before the host touches an element.
class control {
 public:
  /// The host's copy, or null while that kind of access has to go through reach().
  std::atomic<std::byte*> readable{nullptr}, writable{nullptr};
  /// data() or begin() has given out a pointer that can write, and no loop has ended it.
  std::atomic<bool> gave_pointer{false};
  /// True for an allocation, which lives as long as its handles.
  const bool counted;

  /// Makes the access valid, and returns the address of the handle's first element.
  virtual std::byte* reach(const access& wanted) = 0;

  /// What named() gave it, or nothing.
  virtual std::string name() const = 0;
  /// On the simulator: some handle of the running loop can write it.
  virtual bool is_written_by_loop() const { return false; }
  /// For messages: `array "a"`, or `an array`.
  virtual std::string noun() const;

 protected:
  explicit control(bool is_counted) : counted(is_counted) {}
  ~control() = default;
};

/// Where a handle's elements are. A launch *binds* the handles in its copy of the body:
///
///                 data                        owner
///   unbound       offset in the allocation    the allocation
///   CPU           address                     null
///   simulator     address                     the checker's control
///   GPU           address                     null, or `irregular`
struct reference {
  std::byte* data = nullptr;
  control* owner = nullptr;

  std::size_t offset() const { return reinterpret_cast<std::uintptr_t>(data); }
  static std::byte* as_data(std::size_t offset) { return reinterpret_cast<std::byte*>(offset); }
};

/// The owner of a GPU handle whose rows are strided, or do not start on `wide_bytes` boundaries.
/// The value is no address and an unlikely capture, so a kernel can be told that none of its words has it.
inline constexpr std::uintptr_t irregular = 0xF1E2'D3C4'B5A6'9787;
inline constexpr std::size_t wide_bytes = 16;

inline bool has_control(const reference& to) {
  return to.owner != nullptr && reinterpret_cast<std::uintptr_t>(to.owner) != irregular;
}

/// A handle's type and shape, as it reports them to a launch.
struct layout {
  int rank;
  index_t extent[max_rank];
  index_t stride[max_rank];
  std::size_t element_size, element_alignment;
  std::size_t handle_size;
  bool writable;
  bool pointer_free;
};

/// What a loop's author has said of its use of one handle.
struct promises {
  /// Every element is written before it is read.
  std::uint64_t overwrites : 1 = 0;
  /// The first index touches only the rows within `halo` of it, and writes only its own.
  std::uint64_t keeps_to_rows : 1 = 0;
  /// It moves in pieces even where it would fit.
  std::uint64_t streams : 1 = 0;
  std::uint64_t halo : 60 = 0;
  /// The loop only adds to its elements, and has no other handle through which it uses them.
  std::uint64_t only_adds : 1 = 0;
};

enum class contents : std::uint8_t { zero, undefined, written };

/// A new allocation with one handle. Unless it is unified, it takes no memory until it is used.
control* allocate(const index_space& shape, std::size_t element_size, contents initial, memory kind);
/// Gives a new array that element everywhere, or zeros if it is null. In a recording, each replay does so again.
void initialise(reference array, const void* element, std::size_t element_size);
/// The size of an array of that shape. Throws if an extent is negative, or the product overflows.
std::size_t checked_bytes(const index_space& shape, std::size_t element_size);

/// A handle was copied: counts it, or binds it for a launch. False if a launch wants report_found() instead.
bool share(reference& copy) noexcept;
void report_found(reference& copy, const layout& shape) noexcept;
/// The handle that was just copied, whose owner that is, comes with promises.
void report_promises(control* owner, promises made) noexcept;
void release(control* owner) noexcept;
// A recording needs to know of each new handle, and of each that is about to name other elements.
void note_birth(const void* handle) noexcept;
void note_reassignment(const void* handle, reference before, reference after) noexcept;

// These move only the bytes asked for, and leave the array where it is.
void read_bytes(reference from, void* to, std::size_t bytes);
void write_bytes(reference to, const void* from, std::size_t bytes);
void copy_bytes(reference from, reference to, std::size_t bytes);

/// Two arrays that only the library uses trade their memory, whatever its size. Their handles stay as they are.
void swap_memory(reference one, reference other);
/// Gives such an array that many bytes. It keeps the first `kept`, and the rest have no values.
void resize_memory(reference array, std::size_t bytes, std::size_t kept);

/// For a run of writes of single elements from the host: false once it is cheaper to bring the whole array there.
bool should_write_alone(reference array);
/// A copy that cannot go directly goes in pieces of this size.
inline constexpr std::size_t copy_piece_bytes = std::size_t{4} << 20;

/// False if the two are sure to have no byte in common.
bool share_memory(reference one, reference other);
/// Whether two handles have a byte in common.
bool views_overlap(reference one, const layout& one_shape, reference other, const layout& other_shape);
/// Whether those bytes may be the array's own. The host can then write them.
bool open_if_within(reference array, const void* start, std::size_t bytes);

/// True if host code can index it without moving it.
bool is_on_host(reference array);
void prefetch(reference array);
void flush(reference array);
/// Makes it current on the current device, and gives an address there that stays put.
std::byte* expose(reference array, bool writing);
void set_name(reference array, std::string_view name);
std::string name_of(reference array);

[[noreturn]] void refuse_index(reference array, const layout& shape, int axis, index_t index);
[[noreturn]] void refuse_slice(reference array, const layout& shape, index_t first, index_t last, index_t step);
[[noreturn]] void refuse_slice(reference array, const layout& shape, int axis, const range& along);
[[noreturn]] void refuse_reshape(reference array, const layout& shape, const index_space& wanted);
[[noreturn]] void refuse_strided(reference array, const layout& shape, const char* operation);
[[noreturn]] void refuse_copy(const index_space& from, const index_space& to);

}  // namespace par::detail
